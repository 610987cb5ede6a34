//! Writes the graph of shortest paths for Graphviz.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::ops::Deref;

use super::paths::ShortestPaths;
use crate::answer::dot::{Dot, GOAL, MoveNames};
use crate::space::Handle;
use crate::state::Labelled;

impl<S, R> ShortestPaths<S, R> {
    /// Writes the states and moves as a Graphviz `digraph`. Goals have a double border.
    ///
    /// `label` is given each state in canonical form. Whatever it returns is drawn as plain text,
    /// with a line for each line. A line of over 512 characters is wrapped. Other control
    /// characters, and the two that XML forbids, are drawn as escapes, such as `\t` and `\u{ffff}`.
    ///
    /// ```
    /// let mut search = statewave::Search::from_fn(|&n: &u8| [n + 1, n + 2]);
    /// let mut dot = Vec::new();
    /// search.all_shortest_paths([0], |&n| n == 3)?.write_dot(&mut dot, |n| n.to_string())?;
    /// assert_eq!(String::from_utf8(dot)?.matches("->").count(), 4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `out`, which is written in small pieces and so should be buffered.
    pub fn write_dot<'a, Label: Display>(
        &'a self,
        out: impl Write,
        label: impl FnMut(&'a S) -> Label,
    ) -> io::Result<()> {
        self.draw(out, label, |_| MoveNames::NONE)
    }

    /// As [`write_dot`](Self::write_dot), with what `name` returns for each move on its edge, also as
    /// plain text. Where several moves make one edge, it has a line for each distinct name. Under
    /// symmetry they are the moves of the canonical form.
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzles::ToyGrid;
    ///
    /// let [start, goal] = [0x0001, 0x0020].map(ToyGrid::from_bits);
    /// let all = Search::new(&()).all_shortest_paths([start], |&board| board == goal)?;
    /// let mut dot = Vec::new();
    /// all.write_dot_with_moves(&mut dot, |board| board, |step| step)?;
    /// assert!(String::from_utf8(dot)?.contains("(1,1) right to (1,2)"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `out`, and [`InvalidData`](io::ErrorKind::InvalidData) if [`Labelled::moves`] has no
    /// move for an edge.
    pub fn write_dot_with_moves<'a, Rules: ?Sized, Label: Display, Name: Display>(
        &'a self,
        out: impl Write,
        label: impl FnMut(&'a S) -> Label,
        mut name: impl FnMut(S::Move) -> Name,
    ) -> io::Result<()>
    where
        S: Labelled<Rules>,
        R: Handle<S> + Deref<Target = Rules>,
    {
        let (rules, forms) = (&*self.rules, self.graph.forms());
        self.draw(out, label, |from| {
            let successors = self.graph.successors(from).iter().map(|&to| to as usize);
            let nodes: HashMap<_, _> = successors.map(|to| (&forms[to], to)).collect();
            let node_of = |next: S| nodes.get(&next.canonical(rules)).copied();
            // The search has not expanded the goals.
            match nodes.is_empty() {
                true => MoveNames::NONE,
                false => MoveNames::of(&forms[from], rules, &mut name, node_of),
            }
        })
    }

    fn draw<'a, Label: Display>(
        &'a self,
        out: impl Write,
        mut label: impl FnMut(&'a S) -> Label,
        mut names: impl FnMut(usize) -> MoveNames,
    ) -> io::Result<()> {
        let mut dot = Dot::begin(out)?;
        for from in self.graph.nodes() {
            let successors = self.graph.successors(from);
            dot.node(
                from,
                label(&self.graph.forms()[from]),
                self.graph.is_goal(from).then_some(GOAL),
            )?;
            let names = names(from);
            successors.iter().try_for_each(|&to| dot.edge(from, to as usize, &names))?;
        }
        dot.end()
    }
}
