//! Writes a table's graph for Graphviz.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::Deref;

use super::Table;
use crate::answer::dot::{Dot, GOAL, MoveNames, START};
use crate::answer::starts::Origin;
use crate::space::{Handle, RulesOf};
use crate::state::Labelled;
use crate::store::LookupFor;

impl<S: Clone + Eq, R: RulesOf<S>, St: LookupFor<S, R>> Table<S, R, St> {
    /// Writes the states and their [`edges`](Self::edges) as a Graphviz `digraph`, with a rank for
    /// each layer. The starts are shaded. In a backward table, the goals have a double border.
    ///
    /// `label` is given each state in canonical form. What it returns is drawn as plain text, as in
    /// [`ShortestPaths::write_dot`](crate::ShortestPaths::write_dot). It cannot borrow from the state,
    /// which a ranked table makes anew for each call, so write `|state| state.to_string()`.
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzles::ToyGrid;
    ///
    /// let mut dot = Vec::new();
    /// Search::new(&()).explore([ToyGrid::from_bits(1)])?.write_dot(&mut dot, ToyGrid::to_string)?;
    /// assert_eq!(String::from_utf8(dot)?.matches("->").count(), 48);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `out`, which is written in small pieces and so should be buffered.
    pub fn write_dot<Label: Display>(
        &self,
        out: impl Write,
        label: impl FnMut(&S) -> Label,
    ) -> io::Result<()>
    where
        R: Handle<S>,
    {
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
    /// let table = Search::new(&()).explore([ToyGrid::from_bits(1)])?;
    /// let mut dot = Vec::new();
    /// table.write_dot_with_moves(&mut dot, ToyGrid::to_string, |step| step)?;
    /// assert!(String::from_utf8(dot)?.contains("(1,1) right to (1,2)"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `out`, and [`InvalidData`](io::ErrorKind::InvalidData) if [`Labelled::moves`] has no
    /// move for an edge.
    pub fn write_dot_with_moves<Label: Display, Name: Display>(
        &self,
        out: impl Write,
        label: impl FnMut(&S) -> Label,
        mut name: impl FnMut(S::Move) -> Name,
    ) -> io::Result<()>
    where
        R: Handle<S> + Deref,
        S: Labelled<R::Target>,
    {
        self.draw(out, label, |form| {
            MoveNames::of(form, &*self.rules, &mut name, |next| self.index_of_owned(next))
        })
    }

    fn draw<Label: Display>(
        &self,
        out: impl Write,
        mut label: impl FnMut(&S) -> Label,
        mut names: impl FnMut(&S) -> MoveNames,
    ) -> io::Result<()>
    where
        R: Handle<S>,
    {
        let (mut dot, mut successors) = (Dot::begin(out)?, Vec::new());
        let layers = self.layers.sizes().len();
        // From the top of the drawing down. No edge falls by more than one rank, so when `dot` breaks
        // cycles from the first node on, it turns just those that rise. Marking those
        // `constraint=false` would say so too, but `dot` then routes them round the whole drawing.
        for rank in 0..layers {
            let (depth, mark) = match self.origin {
                Origin::Starts => (rank, START),
                Origin::Goals => (layers - 1 - rank, GOAL),
            };
            for from in self.indices_at(depth) {
                let form = self.form(from);
                dot.node(from, label(&form), (depth == 0).then_some(mark))?;
                self.list_successors(&form, &mut successors);
                let names = names(&form);
                successors.iter().try_for_each(|&to| dot.edge(from, to, &names))?;
            }
            dot.rank(self.indices_at(depth))?;
        }
        dot.end()
    }
}
