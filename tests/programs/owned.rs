//! `from_arc`.

use std::sync::Arc;
use std::thread;

use statewave::Search;

use super::random_graph;
use crate::support::model::Model;

#[test]
fn owned_rules_give_the_answers_of_borrowed_ones() {
    for seed in 0..30 {
        let (graph, [start, goal]) = random_graph(seed, 40, 3);
        let is_goal = |&node: &usize| graph.is_goal(node, &[goal]);
        let (mut owned, mut borrowed) =
            (Search::from_arc(Arc::new(graph.clone()) as Arc<dyn Model>), graph.search());
        assert_eq!(owned.bfs([start], is_goal), borrowed.bfs([start], is_goal));
        assert_eq!(owned.bidirectional([start], [goal]), borrowed.bidirectional([start], [goal]));
        assert_eq!(
            owned.explore_backwards([goal]).unwrap().path(&start),
            borrowed.explore_backwards([goal]).unwrap().path(&start)
        );
        assert!(owned.walk([start]).eq(borrowed.walk([start])));
    }
}

#[test]
fn a_table_outlives_its_search_and_frees_its_rules() {
    let (graph, starts) = random_graph(1, 40, 3);
    let (expected, rules) = (graph.naive_distances(&starts), Arc::new(graph) as Arc<dyn Model>);
    let table = Search::from_arc(Arc::clone(&rules)).explore(starts).unwrap();
    assert_eq!(Arc::strong_count(&rules), 2);
    assert_eq!(thread::spawn(move || table.iter().collect()).join().ok(), Some(expected));
    assert_eq!(Arc::strong_count(&rules), 1);
}

#[test]
#[cfg(all(feature = "disk", feature = "parallel"))]
fn owned_rules_serve_the_other_stores_on_threads() {
    let start = statewave::puzzles::ToyGrid::from_bits(0b111);
    let search = || Search::from_arc(Arc::new(())).threads(2).low_thresholds().frontier_only();
    let layers = search().ranked().layer_sizes([start]).unwrap();
    assert_eq!(layers.total(), 16 * 15 * 14 / 6);
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(search().on_disk(&folder, "three toys").layer_sizes([start]), Ok(layers));
}
