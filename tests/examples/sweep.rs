//! `sweep`, against published layer sizes.

use crate::support::program::{output, refusal};

/// Sources: OEIS A089473, A090036, A079761 and A079762; CayleyPy's growth tables for pancakes and
/// for the cube's corners; and the tests of lightln2/PuzzleSearch for Hanoi.
pub const PUBLISHED: &[(&str, &str)] = &[
    (
        "3x3-corner",
        "1 2 4 8 16 20 39 62 116 152 286 396 748 1024 1893 2512 4485 5638 9529 10878 16993 \
         17110 23952 20224 24047 15578 14560 6274 3910 760 221 2",
    ),
    (
        "5x2-corner --max-depth 24",
        "1 2 3 6 11 19 30 44 68 112 176 271 411 602 851 1232 1783 2530 3567 4996 6838 9279 \
         12463 16597 21848",
    ),
    ("222-fixed-qtm --max-depth 7", "1 6 27 120 534 2256 8969 33058"),
    ("222-fixed-htm --max-depth 6", "1 9 54 321 1847 9992 50136"),
    ("corners-htm --max-depth 4", "1 18 243 2874 28000"),
    ("pancake-8", "1 7 42 251 1191 4281 10561 15011 8520 455"),
    (
        "hanoi4-10 --max-depth 28",
        "1 3 6 12 30 30 66 96 126 210 330 318 462 816 1032 936 1044 1752 2610 3036 3528 3306 \
         4578 6318 9108 10674 11580 11844 13374",
    ),
    (
        "hanoi4-10-up-to-symmetry",
        "1 1 1 3 5 7 11 16 24 36 55 56 81 137 172 162 183 293 435 506 588 562 779 1056 1519 \
         1780 1930 1983 2249 2871 3957 5367 6165 6638 6425 6654 7608 9511 12500 15255 17690 \
         18320 15339 10630 7614 5496 2214 334 52 4",
    ),
];

/// A small space of many layers, for searches that are killed and resumed.
#[cfg(feature = "disk")]
pub const DEEP: (&str, &str) = (
    "3x3-corner --max-depth 19",
    "1 2 4 8 16 20 39 62 116 152 286 396 748 1024 1893 2512 4485 5638 9529 10878",
);

pub fn sizes(csv: &str) -> String {
    let rows = csv.strip_prefix("depth,states\n").unwrap().lines().enumerate();
    let sizes = rows.map(|(depth, row)| row.strip_prefix(&format!("{depth},")).unwrap());
    sizes.collect::<Vec<_>>().join(" ")
}

/// The spaces take the stores in turn.
fn assert_published(threads: usize) {
    let kinds = ["--store hashed", "--frontier-only", "--store ranked", "--store packed"];
    for ((space, expected), kind) in PUBLISHED.iter().zip(kinds.iter().cycle().skip(threads)) {
        let csv = output(&format!("sweep {space} --csv {kind} --threads {threads}"), "");
        assert_eq!(sizes(&csv), *expected, "{space} {kind}");
    }
}

#[test]
fn published_layers_are_reproduced() {
    assert_published(1);
}

#[test]
#[cfg(feature = "parallel")]
fn published_layers_are_reproduced_on_threads() {
    assert_published(2);
}

#[test]
fn the_histogram_says_whether_it_is_the_whole_space() {
    let whole = output("sweep toy", "");
    assert!(whole.contains(&format!(" 1,888 {}\n", "#".repeat(50))), "{whole}");
    assert!(whole.ends_with(" 12,870 (the whole space)\n"), "{whole}");
    assert!(output("sweep solitaire --max-depth 1", "").ends_with(" 9 (cut off)\n"));
}

#[test]
fn a_limit_is_an_error_that_keeps_the_whole_layers() {
    let csv = refusal("sweep 3x3-corner --csv --max-states 20", "", "complete through depth 3");
    assert_eq!(sizes(&csv), "1 2 4 8");
    for size in ["1M", "1MiB", "1mb", "1024k", "1048576", "1048576B", "0.0009765625G"] {
        refusal(&format!("sweep 4x4-corner --max-memory {size}"), "", "(1048576 bytes)");
    }
    refusal("sweep 4x4-corner --timeout 0.01", "", "timeout (10ms)");
}

#[test]
fn bad_arguments_are_refused() {
    for space in ["cube", "5x4-corner", "1x4-corner", "pancake-17", "hanoi4-0", "hanoi4-3-up"] {
        assert_eq!(refusal(&format!("sweep {space}"), "", "is not a space"), "");
    }
    for size in ["99999999999999G", "1,5G", "G", "1X"] {
        refusal(&format!("sweep toy --max-memory {size}"), "", "number of bytes");
    }
    refusal("sweep pancake-16 --store ranked --max-memory 1G", "", "max_memory");
    if cfg!(not(feature = "parallel")) {
        refusal("sweep toy --threads 2", "", "--features parallel");
    }
    if cfg!(not(feature = "disk")) {
        refusal("sweep toy --disk unused", "", "--features disk");
    }
    refusal("sweep english-up-to-symmetry --frontier-only", "", "is directed");
    refusal("sweep toy --timeout NaN", "", "number of seconds");
}

/// The process itself, as Linux sees it.
#[cfg(target_os = "linux")]
mod process {
    use std::process::Command;

    use crate::support::cargo::built;

    /// Gives the program this number of MiB of address space, and room for its code, which fills about half of its file.
    fn under_ulimit(mebibytes: u64, flags: &str) -> String {
        let program = built("sweep");
        let kibibytes = (mebibytes << 10) + program.metadata().unwrap().len() / 2 / 1024;
        let script = format!("ulimit -v {kibibytes} && exec \"$0\" 4x4-corner {flags}");
        let output = Command::new("sh").args(["-c", &script]).arg(program).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    #[test]
    fn running_out_of_address_space_is_an_error_and_not_an_abort() {
        assert!(under_ulimit(24, "").contains("out of memory; the search was complete"));
    }

    /// Address space bounds resident memory from above.
    #[test]
    fn under_a_32_mib_limit_the_process_needs_over_22_mib_and_under_56() {
        // This limits the address space, of which aligning a block to a huge page takes 2 MiB more.
        assert!(under_ulimit(56, "--max-memory 32M").contains("reached max_memory"));
        assert!(under_ulimit(22, "--max-memory 32M").contains("out of memory"));
    }
}
