//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::ArgPredicate::IsPresent;
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Parser, ValueEnum};

pub const SPACES: &str = "  \
  WxH-corner               sliding puzzle of 4 to 16 cells, such as 3x3-corner
  pancake-N                1 to 16 pancakes
  hanoi4-N                 1 to 31 discs on four pegs
  hanoi4-N-up-to-symmetry  the same, with the three empty pegs interchangeable
  222-fixed-htm            pocket cube, where a half turn is one move
  222-fixed-qtm            pocket cube, where a half turn is two
  corners-htm              the Rubik's cube's corners, where a half turn is one move
  english-up-to-symmetry   peg solitaire on 33 holes, which is directed
  toy                      eight toys on a 4x4 board, from the top two rows
  solitaire                four pegs on an 8x8 board, from a corner";

/// Counts the states at each depth of a well-known space.
///
/// If a limit other than --max-depth stops it, the whole layers are printed and the status is 1.
#[derive(Parser)]
#[command(after_help = format!("Spaces:\n{SPACES}"))]
pub struct Options {
    /// One of the spaces below
    pub space: String,

    /// Print CSV, and not a histogram
    #[arg(long)]
    pub csv: bool,

    /// How to keep the visited states
    #[arg(long, value_enum, default_value_t = Store::Hashed)]
    #[arg(default_value_ifs([("hosts", IsPresent, "packed"), ("processes", IsPresent, "packed")]))]
    pub store: Store,

    /// Keep the layers in this folder, and resume from what it holds. Needs the feature `disk`
    #[arg(long, value_name = "FOLDER", conflicts_with = "store")]
    #[arg(value_parser = PathBufValueParser::new().try_map(folder))]
    pub disk: Option<PathBuf>,

    /// The number of threads; 0 for every core. Needs the feature `parallel`
    #[arg(long, default_value_t = 1, value_parser = threads)]
    pub threads: usize,

    /// Hold three layers at most
    #[arg(long)]
    pub frontier_only: bool,

    /// Count no deeper than this
    #[arg(long, value_name = "MOVES")]
    pub max_depth: Option<usize>,

    /// Visit no more states than this
    #[arg(long, value_name = "STATES")]
    pub max_states: Option<u64>,

    /// Hold no more than this, such as 65536, 512M or 1.5GiB
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    pub max_memory: Option<usize>,

    /// Run no longer than this
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,

    /// Search together with a process at each of these addresses. Needs the feature `cluster`
    #[arg(long, value_name = "HOST:PORT,...", value_delimiter = ',', requires = "index")]
    pub hosts: Vec<String>,

    /// Which of the hosts this is, counting from 0
    #[arg(long, requires = "hosts")]
    pub index: Option<usize>,

    /// Read the hosts' secret from this file, and not from STATEWAVE_SECRET
    #[arg(long, value_name = "FILE", requires = "hosts")]
    pub secret_file: Option<PathBuf>,

    /// Listen here, such as on 0.0.0.0:7000, and not on this host's entry in --hosts
    #[arg(long, value_name = "HOST:PORT", requires = "hosts")]
    pub listen: Option<String>,

    /// Wait this long for the other hosts
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "60")]
    pub connect_timeout: Duration,

    /// Try a cluster on this machine, with this number of processes. Each has a folder within --disk's
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u8).range(1..=64))]
    pub processes: Option<u8>,

    #[cfg(feature = "cluster")]
    #[arg(skip)]
    pub cluster: Option<statewave::Cluster>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Store {
    /// Whole states: memory follows the number visited
    Hashed,
    /// A few bits for every possible state
    Ranked,
    /// Sorted, compressed words: a few bytes for each state visited
    Packed,
}

fn folder(path: PathBuf) -> Result<PathBuf, &'static str> {
    let missing = "this program was built without the disk store; add `--features disk`";
    cfg!(feature = "disk").then_some(path).ok_or(missing)
}

fn threads(text: &str) -> Result<usize, &'static str> {
    match text.parse() {
        Ok(count) if count == 1 || cfg!(feature = "parallel") => Ok(count),
        Ok(_) => Err("this program was built without threads; add `--features parallel`"),
        Err(_) => Err("expected a number of threads"),
    }
}

fn bytes(text: &str) -> Result<usize, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
    let problem = "expected a number of bytes, or of K, M, G or T, which are powers of 1,024";
    bytes.and_then(|bytes| bytes.try_into().ok()).ok_or(problem)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("expected a number of seconds, such as 10 or 0.5")
}
