//! `sweep --disk`, as a real process on a real disk.

use std::fs;
use std::process::Command;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use tempfile::TempDir;

use super::sweep::{DEEP, PUBLISHED, sizes};
use crate::support::program::{command, output};

const THREADS: usize = if cfg!(feature = "parallel") { 3 } else { 1 };

fn sweep(arguments: &str, folder: &TempDir) -> Command {
    let mut command = command(&format!("sweep {arguments} --csv --disk"));
    command.arg(folder.path());
    command
}

#[track_caller]
fn sizes_from(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    sizes(str::from_utf8(&output.stdout).unwrap())
}

#[test]
fn published_layers_are_reproduced() {
    // OEIS A112737.
    let english = ("english-up-to-symmetry --max-depth 9", "1 1 2 8 39 171 719 2757 9751 31312");
    for ((space, expected), at) in [&english].into_iter().chain(PUBLISHED).zip(1..) {
        let mode = if at % 2 == 0 { "--frontier-only" } else { "" };
        let arguments = format!("{space} {mode} --max-memory 3M --threads {THREADS}");
        assert_eq!(sizes_from(&mut sweep(&arguments, &TempDir::new().unwrap())), *expected);
    }
}

/// Release 0.1.0 wrote these folders, to depth 3. Their words must keep their meaning and width.
#[test]
fn folders_of_the_first_release_resume() {
    for (space, expected) in [
        ("222-fixed-htm", "1 9 54 321 1847 9992"),
        ("222-fixed-qtm", "1 6 27 120 534 2256"),
        ("toy", &sizes(&output("sweep toy --max-depth 5 --csv", ""))),
    ] {
        let folder = TempDir::new().unwrap();
        for file in fs::read_dir(format!("tests/examples/released/{space}")).unwrap() {
            let file = file.unwrap();
            fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        }
        assert_eq!(sizes_from(&mut sweep(&format!("{space} --max-depth 5"), &folder)), expected);
    }
}

/// Starts one search again and again until it ends, and returns how often it was killed.
fn kills_until_the_end(mode: &str, random: &mut Rng) -> i32 {
    let ((space, expected), folder, mut kills) = (DEEP, TempDir::new().unwrap(), 0);
    loop {
        let (memory, threads) = (["256K", "3M"][random.usize(..2)], 1 + random.usize(..THREADS));
        let arguments = format!("{space} {mode} --max-memory {memory} --threads {threads}");
        let mut child = sweep(&arguments, &folder).spawn().unwrap();
        // It lives longer each time, so that it ends on a slow machine too.
        let life = Duration::from_micros(500 + random.usize(..1000) as u64);
        thread::sleep(life.mul_f64(1.25_f64.powi(kills)));
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(str::from_utf8(&output.stderr), Ok(""));
        if output.status.success() {
            assert_eq!(sizes(str::from_utf8(&output.stdout).unwrap()), expected);
            return kills;
        }
        kills += 1;
    }
}

#[test]
fn a_search_that_is_killed_again_and_again_gives_the_published_layers() {
    let mut random = Rng::with_seed(4);
    for mode in ["", "--frontier-only"] {
        let kills = kills_until_the_end(mode, &mut random);
        assert!(kills > 3, "only {kills} kills");
    }
}

#[test]
#[cfg(unix)]
fn few_files_are_open_at_once() {
    for ((space, expected), mode, threads) in [
        (PUBLISHED[0], "--max-memory 256K", 1),
        (PUBLISHED[1], "--max-memory 3M --frontier-only", THREADS),
    ] {
        let folder = TempDir::new().unwrap();
        let sweep = sweep(&format!("{space} {mode} --threads {threads}"), &folder);
        // Three are standard input, output and error.
        let script = format!("ulimit -n {} && exec \"$0\" \"$@\"", 3 + 8 * threads);
        let mut shell = Command::new("sh");
        shell.args(["-c", &script]).arg(sweep.get_program()).args(sweep.get_args());
        assert_eq!(sizes_from(&mut shell), expected);
    }
}
