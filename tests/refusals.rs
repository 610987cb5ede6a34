//! The combinations that must not compile, all in one run of the compiler.
//!
//! A typing mistake would be an error too. So each combination is also compiled one half at a time,
//! and only the two together may fail, with a message that names the refused method.

use std::fs;

use serde_json::Value;

use crate::support::cargo::rustc;
use crate::support::temporary::temporary;

const PLAIN: &str = "Search::<ToyGrid>::new(&())";

const HASHER: &str = ".hasher(std::hash::RandomState::new())";
const INDEXED: &str = ".indexed(1, |_| 0)";
const RANKED: &str = ".ranked()";
const PACKED: &str = ".packed()";
const ENCODED: &str = ".encoded()";
const ON_DISK: &str = r#".on_disk("folder", "label")"#;
const ACROSS: &str = ".across(cluster.clone())";
const FRONTIER: &str = ".frontier_only()";
const BOTTOM_UP: &str = ".bottom_up()";
const THREADS: &str = ".threads(2)";

const BFS: &str = ".bfs([start], |_| true)";
const MEET: &str = ".bidirectional([start], [start])";
const EXPLORE: &str = ".explore([start])";
const BACKWARDS: &str = ".explore_backwards([start])";
const ALL_PATHS: &str = ".all_shortest_paths([start], |_| true)";
const WALK: &str = ".walk([start])";
const GUIDED: &str = ".guided([start], |_| true, |_| 0)";
const ASTAR: &str = ".astar([start], |_| true, |_| 0)";
const IDASTAR: &str = ".idastar([start], |_| true, |_| 0)";
const CHEAPEST: &str = ".cheapest([start], |_| true, |_| 0)";
const DISTANCES: &str = ".distances([start])";
const EDGES: &str = ".explore([start]).unwrap().edges()";

const CLOSURE: &str = "Search::from_fn(|&board: &ToyGrid| [board])";
const CLOSURES: &str = "Search::from_fns(|&board: &ToyGrid| [board], |&board| [board])";
const WEIGHTED: &str = "Search::from_weighted_fn(|&board: &ToyGrid| [(board, 1)])";
const FALLIBLE: &str = "Search::try_from_fn(|&board: &ToyGrid| Ok::<_, String>([board]))";
const NOT_FN: &str = "Search::from_fn({ let mut last = start; \
    let next = move |&board: &ToyGrid| [std::mem::replace(&mut last, board)]; next })";
const NOT_SYNC: &str = "Search::from_fn({ let last = std::cell::Cell::new(start); \
    let next = move |&board: &ToyGrid| [last.replace(board)]; next })";

/// Each chain of calls, and the method that must be refused, if any.
#[derive(Default)]
struct Chains(Vec<(String, Option<&'static str>)>);

impl Chains {
    /// `search` refuses each of `calls`, which the search `control` takes.
    fn unlike(&mut self, control: &[&str], search: &[&str], calls: &[&'static str]) {
        self.0.push((search.concat(), None));
        for call in calls {
            let last_method = call[1..].rsplit(").").next().unwrap().split('(').next();
            self.0.extend([(control.concat() + call, None), (search.concat() + call, last_method)]);
        }
    }

    fn refuses(&mut self, search: &[&str], calls: &[&'static str]) {
        self.unlike(&[PLAIN], search, calls);
    }
}

fn chains() -> Chains {
    let mut all = Chains::default();
    all.refuses(&[PLAIN, HASHER], &[RANKED, ON_DISK]);
    all.refuses(&[PLAIN, RANKED], &[HASHER, INDEXED, ON_DISK]);
    all.refuses(&[PLAIN, INDEXED], &[HASHER, RANKED, PACKED]);
    all.refuses(&[PLAIN, PACKED], &[HASHER, RANKED, ON_DISK, EXPLORE, ALL_PATHS, WALK]);
    all.refuses(&[PLAIN, ENCODED], &[HASHER, RANKED, PACKED, EXPLORE, ALL_PATHS, WALK]);
    all.refuses(&[CLOSURE, ENCODED, ON_DISK], &[GUIDED]);
    all.refuses(&[PLAIN, ON_DISK], &[HASHER, RANKED, PACKED, ENCODED]);
    all.refuses(&[PLAIN, ON_DISK], &[EXPLORE, BACKWARDS, ALL_PATHS, WALK, GUIDED]);
    all.unlike(&[PLAIN, THREADS], &[PLAIN, ON_DISK, THREADS], &[ALL_PATHS, GUIDED]);
    all.refuses(&[PLAIN, PACKED, ACROSS], &[RANKED, EXPLORE, WALK, GUIDED, ALL_PATHS]);
    for search in [&[PLAIN][..], &[PLAIN, PACKED], &[PLAIN, RANKED, FRONTIER]] {
        all.unlike(&[PLAIN, RANKED], search, &[DISTANCES]);
    }
    for search in [&[PLAIN][..], &[PLAIN, RANKED], &[PLAIN, PACKED, ACROSS]] {
        all.unlike(&[PLAIN, PACKED], search, &[ACROSS]);
    }
    all.refuses(&[PLAIN, FRONTIER], &[BFS, MEET, EXPLORE, BACKWARDS, ALL_PATHS, WALK, GUIDED]);
    for option in [THREADS, ON_DISK] {
        all.unlike(&[PLAIN, option], &[PLAIN, FRONTIER, option], &[BFS]);
    }
    all.refuses(&[CLOSURE], &[RANKED, PACKED, ON_DISK, FRONTIER, MEET, EDGES]);
    all.refuses(&[CLOSURES], &[RANKED, ON_DISK, FRONTIER, BACKWARDS]);
    all.refuses(&[FALLIBLE], &[RANKED, ON_DISK, FRONTIER, MEET]);
    all.unlike(&[NOT_FN], &[NOT_FN, THREADS], &[BFS]);
    for option in [RANKED, PACKED, ENCODED, ON_DISK, FRONTIER] {
        all.refuses(&[PLAIN, option], &[ASTAR, IDASTAR]);
    }
    all.refuses(&[PLAIN, THREADS], &[ASTAR]);
    all.refuses(&[WEIGHTED], &[BFS, ASTAR, GUIDED]);
    for search in [&[PLAIN][..], &[CLOSURE], &[WEIGHTED, THREADS]] {
        all.unlike(&[WEIGHTED, HASHER], search, &[CHEAPEST]);
    }
    all.unlike(&[PLAIN, RANKED], &[PLAIN], &[BOTTOM_UP]);
    all.refuses(&[PLAIN, RANKED, BOTTOM_UP], &[BFS, MEET, EXPLORE, WALK, GUIDED]);
    all.refuses(&[NOT_SYNC], &[THREADS]);
    all
}

/// The compiler's errors in `source`, as a library that uses this crate.
fn compile(source: &str) -> Vec<Value> {
    compile_to("metadata", source)
}

/// The same, for a compiler that is to `emit` this.
fn compile_to(emit: &str, source: &str) -> Vec<Value> {
    let (folder, mut rustc) = (temporary(), rustc(&["statewave"]));
    fs::write(folder.path().join("chains.rs"), source).unwrap();
    rustc.args(["chains.rs", "--crate-type=lib", "--emit", emit, "--error-format=json"]);
    let said = String::from_utf8(rustc.current_dir(&folder).output().unwrap().stderr).unwrap();
    said.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

fn is_on_line(error: &Value, line: usize) -> bool {
    let mut spans = error["spans"].as_array().unwrap().iter();
    spans.any(|span| span["file_name"] == "chains.rs" && span["line_start"] == line)
}

/// An error names a method in its first line or in the note "required by a bound in", or points at it.
fn names(error: &Value, method: &str) -> bool {
    let mut parts = error["children"].as_array().unwrap().iter().chain([error]);
    let forms = [format!("`{method}`"), format!("::{method}`")];
    let line = &error["spans"][0]["text"][0];
    let [start, end] =
        ["highlight_start", "highlight_end"].map(|it| line[it].as_u64().unwrap() as usize - 1);
    &line["text"].as_str().unwrap()[start..end] == method
        || parts
            .any(|part| forms.iter().any(|form| part["message"].as_str().unwrap().contains(form)))
}

#[test]
fn what_the_manual_rules_out_does_not_compile() {
    let Chains(chains) = chains();
    // A function for each chain, so that no error hides another. Chain n is on line n.
    let function = |(line, (chain, _)): (usize, &(String, _))| {
        format!("fn line_{line}(start: ToyGrid, cluster: Cluster) {{ let _ = {chain}; }}\n")
    };
    let imports = "use statewave::{Cluster, Search, puzzles::ToyGrid};";
    let errors = compile(&(String::from_iter((1..).zip(&chains).map(function)) + imports));

    for (line, (chain, refused)) in (1..).zip(&chains) {
        let own = Vec::from_iter(errors.iter().filter(|error| is_on_line(error, line)));
        let is_as_expected = match refused {
            Some(method) => own.iter().any(|error| names(error, method)),
            None => own.is_empty(),
        };
        let said = String::from_iter(own.iter().filter_map(|error| error["rendered"].as_str()));
        assert!(is_as_expected, "{chain} should refuse {refused:?}, and gave:\n{said}");
    }
}

#[test]
fn a_likely_misuse_is_told_its_cure() {
    let cures = [
        ("Search::from_fn(|_: &Bare| [Bare]).bfs([Bare], |_| true)", "derive("),
        (
            "Search::from_weighted_fn(|_: &Bare| [(Bare, 1)]).cheapest([Bare], |_| true, |_| 0)",
            "derive(",
        ),
        ("Search::from_weighted_fn(|&n: &u8| [(n, 1)]).explore([0])", "`explore_cheapest`"),
        ("Search::from_weighted_fn(|&n: &u8| [(n, 1)]).bfs([0], |_| true)", "`cheapest`"),
        (
            "Search::from_weighted_fn(|&n: &u8| [(n, 1)]).all_shortest_paths([0], |_| true)",
            "`all_cheapest_paths`",
        ),
        ("Search::from_fn(|&n: &u8| [n]).explore_cheapest([0])", "`explore`"),
        ("Search::from_weighted_fn(|&n: &u8| [(n, 1)]).walk([0])", "`walk_cheapest`"),
        (
            "Search::from_weighted_fn(|&n: &u8| [(n, 1_u128)]).cheapest([0], |_| true, |_| 0)",
            "up to 64 bits",
        ),
        (
            "Search::from_weighted_fn(|&n: &u8| [(n, 1.5)]).cheapest([0], |_| true, |_| 0)",
            "expected floating-point",
        ),
        ("Search::from_weighted_fn(|&n: &u8| [(n, 1.5)]).max_cost(6)", "expected floating-point"),
        (
            "Search::from_fn(|&n: &u8| [n]).cheapest([0], |_| true, |_| 0)",
            "`Search::from_weighted_fn`",
        ),
    ];
    let function = |(line, (call, _))| format!("fn line_{line}() {{ let _ = {call}; }}\n");
    let items = "use statewave::Search; #[derive(Clone, PartialEq, Eq)] struct Bare;";
    let errors = compile(&(String::from_iter((1..).zip(cures).map(function)) + items));

    for (line, (call, cure)) in (1..).zip(cures) {
        let own = errors.iter().filter(|error| is_on_line(error, line));
        let said = String::from_iter(own.filter_map(|error| error["rendered"].as_str()));
        assert!(said.contains(cure), "{call} should be told of {cure}, and gave:\n{said}");
    }
}

#[test]
fn a_derive_points_at_the_field_that_it_cannot_take() {
    for derive in ["Finite", "Packed", "Ranked", "Symmetric"] {
        let errors = compile(&format!(
            "use statewave::{{*, finite::*}}; #[derive(Clone, Copy, PartialEq, Eq, Hash, {derive})] struct Node(bool,\n&'static str\n);"
        ));
        let mut placed = errors.iter().filter(|error| error["spans"][0].is_object()).peekable();
        assert!(placed.peek().is_some() && placed.all(|error| is_on_line(error, 2)), "{derive}");
    }
}

#[test]
fn a_container_that_is_too_small_is_shown_where_it_is_made() {
    let makers = [
        "Set::<Below<65>>::new()",
        "Set::<Below<66>>::default()",
        "Set::<Below<67>>::from([])",
        "Set::<Below<68>>::from_iter([])",
        "Map::<Id<65>, bool>::filled(true)",
        "Map::<Id<66>, bool>::default()",
    ];
    let calls = String::from_iter(makers.map(|maker| format!("\n_ = {maker};")));
    let told = compile_to("obj", &format!("use statewave::finite::*; pub fn make() {{{calls}}}"));
    for (line, maker) in (2..).zip(makers) {
        assert!(told.iter().any(|note| is_on_line(note, line)), "{maker}");
    }
}

/// A constant of a generic type is worked out only when code is made.
#[test]
fn a_type_that_is_too_large_is_told_its_size() {
    let told = |source: &str| {
        let errors = compile_to("obj", &format!("use statewave::{{*, finite::*}}; {source}"));
        String::from_iter(errors.iter().map(|error| error["message"].as_str().unwrap()))
    };
    let plain =
        told("#[derive(Packed)] struct Wide(u64, u64, bool); #[derive(Ranked)] struct Long(u64);");
    assert!(plain.contains("takes 129 bits, and `Packed`"), "{plain}");
    assert!(
        plain.contains("takes 64 bits, and `Ranked`") && plain.contains("`encoded`"),
        "{plain}"
    );
    let generic = told(
        "#[derive(Clone, PartialEq, Eq, Hash, Packed)] struct Wide<const N: usize>(Set<Id<N>, 3>);
         impl<const N: usize> State for Wide<N> { fn neighbours(&self, _: &(), _: impl FnMut(Self)) {} }
         pub fn word() -> u128 { Wide::<150>(Set::new()).pack(&()) }
         pub fn set() -> Set<Below<65>> { Set::new() }
         pub fn map() -> Map<Id<50>, Below<5>> { Map::default() }",
    );
    for size in ["takes 150 bits", "needs 2 words", "needs 3 words"] {
        assert!(generic.contains(size), "{generic}");
    }
}
