//! Explicit graphs, and the obvious search that the engines are compared with.

use std::collections::{BTreeMap, VecDeque};

use statewave::{Indexed, Search};

use super::model::{Model, Number, Rules, indexed, search};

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

    /// The graph whose edges may be followed both ways.
    pub fn both_ways(&self) -> Self {
        let edges = self.out.iter().zip(&self.back).map(|(out, back)| [&out[..], back].concat());
        let edges: Vec<_> = edges.collect();
        Self { out: edges.clone(), back: edges, ..*self }
    }

    pub fn rules(&self) -> Rules<'_> {
        self
    }

    pub fn search(&self) -> Search<usize, Rules<'_>> {
        search(self)
    }

    /// A search in which a class's number is its rank.
    pub fn indexed(&self) -> Search<usize, Rules<'_>, Indexed<Number<'_>>> {
        indexed(self, self.size() as usize)
    }

    pub fn nodes(&self) -> usize {
        self.out.len() * self.copies
    }

    pub fn form(&self, node: usize) -> usize {
        node - node % self.copies
    }

    fn follow(&self, edges: &[Vec<(usize, usize)>], node: usize, emit: &mut dyn FnMut(usize)) {
        for &(class, twist) in &edges[node / self.copies] {
            emit(class * self.copies + (node + twist) % self.copies);
        }
    }

    pub fn next(&self, node: usize) -> Vec<usize> {
        let mut next = Vec::new();
        self.neighbours(node, &mut |to| next.push(to));
        next
    }

    pub fn previous(&self, node: usize) -> Vec<usize> {
        let mut previous = Vec::new();
        self.predecessors(node, &mut |from| previous.push(from));
        previous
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

impl Model for Graph {
    fn neighbours(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        self.follow(&self.out, node, emit);
    }

    fn predecessors(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        self.follow(&self.back, node, emit);
    }

    fn canonical(&self, node: usize) -> usize {
        self.form(node)
    }

    fn size(&self) -> u64 {
        self.out.len() as u64 * self.gap
    }

    fn rank(&self, node: usize) -> u64 {
        assert_eq!(node, self.form(node), "only canonical states have ranks");
        let class = match self.collision {
            Some([class, other]) if class == node / self.copies => other,
            _ => node / self.copies,
        };
        (class + 1) as u64 * self.gap - 1
    }

    fn unrank(&self, rank: u64) -> usize {
        assert_eq!((rank + 1) % self.gap, 0, "a gap was unranked");
        (rank / self.gap) as usize * self.copies
    }
}
