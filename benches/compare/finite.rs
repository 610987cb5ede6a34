//! Two-phase commit in finite types: against `Vec`s, under symmetry, and with several properties.

use statewave::finite::{Finite, Id, Map, Set};
use statewave::{Property, Search, State};

use crate::allocator::peak_of;
use crate::chart::Chart;
use crate::race::{race, time};
use crate::workloads::commit::{Commit, Message, Naming};
use crate::workloads::{self, Sweep};
use crate::{heading, is_wanted, runs};

const STATES_OF_8: u64 = 1_745_408;

/// Each manager is in one of 6, 4 or 2 situations, so this is C(21, 5) + C(19, 3) + C(17, 1).
const FORMS_OF_16: u64 = 21_335;

/// The symmetry as a user would write it, by sorting what each manager has.
struct Sorted;

impl<const N: usize> State<Sorted> for Commit<N> {
    #[inline]
    fn neighbours(&self, _: &Sorted, emit: impl FnMut(Self)) {
        self.neighbours(&(), emit);
    }

    #[inline]
    fn canonical(mut self, _: &Sorted) -> Self {
        let mut situations: [u8; N] = std::array::from_fn(|at| {
            let manager = Id::new(at).unwrap();
            let has_sent = self.messages.remove(Message::Prepared(manager));
            (Finite::number_of(self.stages.get(manager)) as u8) << 2
                | u8::from(self.heard.contains(manager)) << 1
                | u8::from(has_sent)
        });
        situations.sort_unstable();
        (self.stages, self.heard) = (Map::filled(None), Set::new());
        for (manager, situation) in Id::all().zip(situations) {
            self.stages.set(manager, Finite::from_number((situation >> 2).into()));
            self.heard.extend((situation & 2 != 0).then_some(manager));
            self.messages.extend((situation & 1 != 0).then_some(Message::Prepared(manager)));
        }
        self
    }
}

fn against_vecs(chart: &mut Chart) {
    let in_vecs = Sweep::whole("", (), workloads::Commit::start(8), STATES_OF_8);
    let finite = Sweep::whole("", (), Commit::<8>::start(8), STATES_OF_8);
    let (mut vecs, mut hashed) = (|| runs::hashed_bfs(&in_vecs), || runs::hashed_bfs(&finite));
    let mut packed = || {
        let mut search = Search::new(&()).packed();
        assert!(search.bfs([finite.start], |_| false).unwrap().path().is_none());
        assert_eq!(search.statistics().visited, STATES_OF_8);
    };
    let bytes = [peak_of(vecs).0, peak_of(hashed).0, peak_of(packed).0]
        .map(|it| it as f64 / STATES_OF_8 as f64);
    let times = race([&mut vecs, &mut hashed, &mut packed]);
    for (at, store) in [(1, "hashed"), (2, "packed")] {
        let ratio = times[0] / times[at];
        println!(
            "| two-phase-8, {store} | {} | `Vec`s, hashed | {ratio:.2}× | {:.1} / {:.1} |",
            time(times[at]),
            bytes[at],
            bytes[0]
        );
        chart.add("the same model in Vecs", format!("finite types, {store}"), ratio);
    }
}

fn against_a_sort() {
    let derived =
        Sweep::whole("", Naming { is_symmetric: true }, Commit::<16>::start(16), FORMS_OF_16);
    let by_hand = Sweep::whole("", Sorted, derived.start, FORMS_OF_16);
    let [derived, by_hand] =
        race([&mut || runs::hashed_bfs(&derived), &mut || runs::hashed_bfs(&by_hand)]);
    println!(
        "| two-phase-16, `least_renaming` | {} | a sort by hand | {:.2}× | |",
        time(derived),
        by_hand / derived
    );
}

fn against_bfs() {
    let starts = [Commit::<8>::start(8)];
    let mut bfs = || {
        assert!(Search::new(&()).bfs(starts, |it| !it.is_consistent()).unwrap().path().is_none())
    };
    let mut verify = || {
        let properties = [
            Property::always("consistent", Commit::is_consistent),
            Property::sometimes("all commit", Commit::have_all_committed),
            Property::no_deadlock("goes on", |_| false),
        ];
        assert!(Search::new(&()).verify(starts, properties).unwrap().holds());
    };
    let [verify, bfs] = race([&mut verify, &mut bfs]);
    println!(
        "| two-phase-8, `verify` with three properties | {} | `bfs` with one | {:.2}× | |",
        time(verify),
        bfs / verify
    );
}

pub fn protocols(chart: &mut Chart) {
    heading("Finite types", &["workload", "statewave", "beside", "speed", "bytes a state"]);
    if is_wanted("finite-vecs") {
        against_vecs(chart);
    }
    if is_wanted("finite-renaming") {
        against_a_sort();
    }
    if is_wanted("finite-verify") {
        against_bfs();
    }
}
