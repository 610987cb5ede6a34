//! Each engine on both puzzles, for comparing one version of the crate with another.

mod workloads;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use statewave::{Outcome, Search, Undirected};
use workloads::Query;

fn engines<S: Undirected + Copy>(criterion: &mut Criterion, name: &str, queries: &[Query<S>]) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(queries.len() as u64)).sample_size(20);
    let mut bench =
        |engine, max_depth: Option<usize>, ask: fn(&mut Search<S>, S, S) -> Outcome<S>| {
            let mut search = Search::new(&());
            search.set_max_depth(max_depth);
            group.bench_function(engine, |bencher| {
                bencher.iter(|| {
                    for &Query { start, goal, distance } in queries {
                        let within = max_depth.is_none_or(|bound| distance <= bound);
                        assert_eq!(
                            ask(&mut search, start, goal).distance(),
                            within.then_some(distance)
                        );
                    }
                });
            });
        };
    let plain = |search: &mut Search<S>, start, goal| search.bfs([start], |s| *s == goal).unwrap();
    let both = |search: &mut Search<S>, start, goal| search.bidirectional([start], [goal]).unwrap();
    bench("plain", None, plain);
    bench("bounded", Some(6), plain);
    bench("bidirectional", None, both);
    bench("bidirectional-bounded", Some(6), both);
    group.finish();
}

fn puzzles(criterion: &mut Criterion) {
    engines(criterion, "toy", &workloads::toy_queries(50));
    let queries: Vec<_> = workloads::solitaire_queries(5).into_iter().flatten().collect();
    engines(criterion, "solitaire", &queries);
}

criterion_group!(benches, puzzles);
criterion_main!(benches);
