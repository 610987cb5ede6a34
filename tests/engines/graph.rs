//! Explicit graphs, and the obvious search that the engines are compared with.

use std::collections::{BTreeMap, VecDeque};

use statewave::{Ranked, Reversible, State, Undirected};

/// A directed graph whose nodes come in classes of `copies` equivalent ones.
///
/// Node `copies * class + turn` is one of a class. An edge between classes adds its twist to the
/// turn, so a path of canonical forms is seldom a path of real nodes.
#[derive(Clone, Debug)]
pub struct Graph {
    pub copies: usize,
    /// The distance between two ranks. Gaps make a layer thin beside the whole space.
    pub gap: u64,
    collision: Option<[usize; 2]>,
    /// For each class, the class and the twist at the other end of each edge.
    out: Vec<Vec<(usize, usize)>>,
    back: Vec<Vec<(usize, usize)>>,
}

impl Graph {
    pub fn new(nodes: usize, edges: &[(usize, usize)]) -> Self {
        Self::twisted(nodes, 1, edges.iter().map(|&(from, to)| (from, to, 0)))
    }

    pub fn twisted(
        classes: usize,
        copies: usize,
        edges: impl IntoIterator<Item = (usize, usize, usize)>,
    ) -> Self {
        let (mut out, mut back) = (vec![Vec::new(); classes], vec![Vec::new(); classes]);
        for (from, to, twist) in edges {
            out[from].push((to, twist % copies));
            back[to].push((from, copies - twist % copies));
        }
        Self { copies, gap: 1, collision: None, out, back }
    }

    /// `0 → 1 → … → moves`.
    pub fn chain(moves: usize) -> Self {
        Self::twisted(moves + 1, 1, (0..moves).map(|node| (node, node + 1, 0)))
    }

    pub fn with_gap(&self, gap: u64) -> Self {
        Self { gap, ..self.clone() }
    }

    /// A mistake: `class` has the rank and the word of `other`.
    pub fn colliding(&self, class: usize, other: usize) -> Self {
        Self { collision: Some([class, other]), ..self.clone() }
    }

    /// A mistake: `predecessors` leaves out the moves from the class `from` to the class `to`.
    pub fn forgetting(&self, from: usize, to: usize) -> Self {
        let mut graph = self.clone();
        graph.back[to].retain(|&(class, _)| class != from);
        graph
    }

    /// The graph with one more move between two classes.
    pub fn with_move(&self, from: usize, to: usize) -> Self {
        let mut graph = self.clone();
        graph.out[from].push((to, 0));
        graph.back[to].push((from, 0));
        graph
    }

    pub fn nodes(&self) -> usize {
        self.out.len() * self.copies
    }

    pub fn form(&self, node: usize) -> usize {
        node - node % self.copies
    }

    fn follow(&self, edges: &[Vec<(usize, usize)>], node: usize) -> Vec<usize> {
        let end = |&(class, twist)| class * self.copies + (node + twist) % self.copies;
        edges[node / self.copies].iter().map(end).collect()
    }

    pub fn next(&self, node: usize) -> Vec<usize> {
        self.follow(&self.out, node)
    }

    pub fn previous(&self, node: usize) -> Vec<usize> {
        self.follow(&self.back, node)
    }

    pub fn is_goal(&self, node: usize, goals: &[usize]) -> bool {
        goals.iter().any(|&goal| self.form(goal) == self.form(node))
    }

    /// Each real node that can be reached, in order of discovery, with the first path to it.
    pub fn naive_paths(&self, starts: &[usize]) -> Vec<Vec<usize>> {
        let mut seen = vec![false; self.nodes()];
        let mut queue: VecDeque<_> = starts.iter().map(|&start| vec![start]).collect();
        let mut paths = Vec::new();
        while let Some(path) = queue.pop_front() {
            let end = path[path.len() - 1];
            if !std::mem::replace(&mut seen[end], true) {
                queue.extend(self.next(end).into_iter().map(|next| [&path[..], &[next]].concat()));
                paths.push(path);
            }
        }
        paths
    }

    /// The distance of each canonical form that can be reached.
    pub fn naive_distances(&self, starts: &[usize]) -> BTreeMap<usize, usize> {
        let farthest_first = self.naive_paths(starts).into_iter().rev();
        farthest_first.map(|path| (self.form(path[path.len() - 1]), path.len() - 1)).collect()
    }

    pub fn is_path(&self, nodes: &[usize]) -> bool {
        nodes.windows(2).all(|step| self.next(step[0]).contains(&step[1]))
    }

    pub fn reversed(&self) -> Self {
        Self { out: self.back.clone(), back: self.out.clone(), ..*self }
    }

    pub fn naive_path(&self, starts: &[usize], goals: &[usize]) -> Option<Vec<usize>> {
        self.naive_paths(starts).into_iter().find(|path| self.is_goal(path[path.len() - 1], goals))
    }
}

impl State<Graph> for usize {
    fn neighbours(&self, graph: &Graph, emit: impl FnMut(Self)) {
        graph.next(*self).into_iter().for_each(emit);
    }

    fn canonical(self, graph: &Graph) -> Self {
        graph.form(self)
    }
}

impl Reversible<Graph> for usize {
    fn predecessors(&self, graph: &Graph, emit: impl FnMut(Self)) {
        graph.previous(*self).into_iter().for_each(emit);
    }
}

impl Ranked<Graph> for usize {
    fn size(graph: &Graph) -> u64 {
        graph.out.len() as u64 * graph.gap
    }

    fn rank(&self, graph: &Graph) -> u64 {
        assert_eq!(*self, graph.form(*self), "only canonical states have ranks");
        let class = match graph.collision {
            Some([class, other]) if class == self / graph.copies => other,
            _ => self / graph.copies,
        };
        (class + 1) as u64 * graph.gap - 1
    }

    fn unrank(rank: u64, graph: &Graph) -> Self {
        assert_eq!((rank + 1) % graph.gap, 0, "a gap was unranked");
        (rank / graph.gap) as usize * graph.copies
    }
}

/// A graph whose edges may be followed both ways.
pub struct BothWays(pub Graph);

impl BothWays {
    pub fn of(graph: &Graph) -> Self {
        let edges = graph.out.iter().zip(&graph.back).map(|(out, back)| [&out[..], back].concat());
        let edges: Vec<_> = edges.collect();
        Self(Graph { out: edges.clone(), back: edges, ..*graph })
    }
}

impl State<BothWays> for usize {
    fn neighbours(&self, graph: &BothWays, emit: impl FnMut(Self)) {
        self.neighbours(&graph.0, emit);
    }

    fn canonical(self, graph: &BothWays) -> Self {
        graph.0.form(self)
    }
}

impl Undirected<BothWays> for usize {}

impl Ranked<BothWays> for usize {
    fn size(graph: &BothWays) -> u64 {
        Self::size(&graph.0)
    }

    fn rank(&self, graph: &BothWays) -> u64 {
        self.rank(&graph.0)
    }

    fn unrank(rank: u64, graph: &BothWays) -> Self {
        Self::unrank(rank, &graph.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    pub graph: &'a Graph,
    pub starts: &'a [usize],
    pub goals: &'a [usize],
    pub max_depth: Option<usize>,
}
