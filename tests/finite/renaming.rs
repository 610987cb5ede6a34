//! `least_renaming`.

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::Hash;

use fastrand::Rng;
use statewave::finite::{Below, Finite, Id, List, Map, Set, Symmetric};
use statewave::rank::Permutations;
use statewave::{Property, Search, State};

use super::containers::any;

enum Values {}

type Server = Id<4>;
type Value = Id<3, Values>;

/// Renames servers and values without the derive.
struct Names(Vec<u8>, Vec<u8>);

impl Names {
    fn all() -> Vec<Self> {
        let orders = |count| {
            let all = Permutations::new(count).unwrap();
            Vec::from_iter(
                (0..(1..=count as u64).product())
                    .map(|rank| Vec::from_iter(all.unrank(rank).unwrap())),
            )
        };
        orders(4)
            .into_iter()
            .flat_map(|servers| {
                orders(3).into_iter().map(move |values| Self(servers.clone(), values))
            })
            .collect()
    }

    fn server(&self, id: Server) -> Server {
        Id::new(self.0[id.get()].into()).unwrap()
    }

    fn value(&self, id: Value) -> Value {
        Id::new(self.1[id.get()].into()).unwrap()
    }
}

/// The form is one of the renamings, and the same for all.
fn is_exact<S: Symmetric + Copy + Debug + Eq + Hash>(
    make: impl Fn(&mut Rng) -> S,
    rename: impl Fn(S, &Names) -> S,
) {
    let all = Names::all();
    for seed in 0..60 {
        let state = make(&mut Rng::with_seed(seed));
        let images: HashSet<S> = all.iter().map(|names| rename(state, names)).collect();
        let form = state.least_renaming();
        assert!(images.contains(&form), "{state:?}");
        assert!(images.iter().all(|image| image.least_renaming() == form), "{state:?}");
    }
}

fn few<T: Finite>(random: &mut Rng) -> Set<T> {
    (0..random.u8(..4)).map(|_| any(random)).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Finite, Symmetric)]
enum Message {
    Stop,
    Propose { by: Server, value: Value },
    Pass(Server, Server),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Symmetric)]
struct System {
    chosen: Map<Server, Option<Value>>,
    sent: Set<Message>,
    queue: List<Server, 2>,
}

#[test]
fn two_kinds_of_id_are_renamed_as_keys_and_as_values() {
    let make = |random: &mut Rng| System {
        chosen: if random.bool() { any(random) } else { Map::filled(None) },
        sent: few(random),
        queue: if random.u8(..4) == 0 { any(random) } else { List::new() },
    };
    is_exact(make, |system, names| {
        let rename = |message| match message {
            Message::Stop => Message::Stop,
            Message::Propose { by, value } => {
                Message::Propose { by: names.server(by), value: names.value(value) }
            }
            Message::Pass(from, to) => Message::Pass(names.server(from), names.server(to)),
        };
        let mut image =
            System { sent: system.sent.iter().map(rename).collect(), queue: List::new(), ..system };
        system.chosen.iter().for_each(|(key, value)| {
            image.chosen.set(names.server(key), value.map(|it| names.value(it)))
        });
        system.queue.iter().for_each(|it| image.queue.push(names.server(it)).unwrap());
        image
    });
}

#[test]
fn ids_that_nothing_relates_are_renamed() {
    type Unrelated = (Set<(Server, bool)>, Set<Value>, Option<Server>);
    let make = |random: &mut Rng| -> Unrelated { (few(random), few(random), any(random)) };
    is_exact(make, |(marks, values, leader), names| {
        let marks = marks.iter().map(|(server, mark)| (names.server(server), mark)).collect();
        (
            marks,
            values.iter().map(|it| names.value(it)).collect(),
            leader.map(|it| names.server(it)),
        )
    });
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Symmetric)]
struct Graph<const N: usize>(Set<(Id<N>, Id<N>)>);

impl<const N: usize> State for Graph<N> {
    fn neighbours(&self, _: &(), mut emit: impl FnMut(Self)) {
        for (a, b) in <(Id<N>, Id<N>)>::all().filter(|&(a, b)| a < b && !self.0.contains((a, b))) {
            emit(Self(self.0.iter().chain([(a, b), (b, a)]).collect()));
        }
    }

    fn canonical(self, _: &()) -> Self {
        self.least_renaming()
    }
}

fn graphs<const N: usize>() -> u64 {
    Search::new(&()).layer_sizes([Graph::<N>(Set::new())]).unwrap().total()
}

/// The counts are those of OEIS A000088.
#[test]
fn graphs_are_counted_up_to_renaming() {
    assert_eq!([graphs::<5>(), graphs::<6>()], [34, 156]);
}

#[test]
#[ignore = "it is slow without optimisation; `.ci/run` runs it"]
fn larger_graphs_are_counted_up_to_renaming() {
    assert_eq!([graphs::<7>(), graphs::<8>()], [1044, 12_346]);
}

/// Without pruning by automorphisms, the matching alone would have 16! leaves or more.
#[test]
fn very_symmetric_states_have_one_form() {
    type Many = Id<40>;
    let mut random = Rng::with_seed(4);
    let cycles = |lengths: &[usize], random: &mut Rng| {
        let mut ids = Vec::from_iter(Many::all());
        random.shuffle(&mut ids);
        let (mut next, mut rest) = (Map::<Many, Option<Many>, 4>::filled(None), &ids[..]);
        for &length in lengths {
            let cycle = rest.split_off(..length).unwrap();
            (0..length).for_each(|at| next.set(cycle[at], Some(cycle[(at + 1) % length])));
        }
        next.least_renaming()
    };
    // No refinement tells cycles of different lengths apart.
    let shapes = [&[2; 16][..], &[4; 8], &[8, 8, 4, 4, 4, 4], &[3, 3, 3, 5, 5, 6, 7]];
    let forms = shapes.map(|lengths| cycles(lengths, &mut random));
    assert_eq!(shapes.map(|lengths| cycles(lengths, &mut random)), forms);
    assert_eq!(HashSet::from(forms).len(), shapes.len());
}

/// Forms go into folders, so never change these.
#[test]
fn a_form_is_the_same_in_every_release() {
    let system = System {
        chosen: Finite::from_number(0x9c),
        sent: Finite::from_number(0x24_0106),
        queue: Finite::from_number(3),
    };
    let System { chosen, sent, queue } = system.least_renaming();
    let levels = Map::<Server, Below<4>>::from_number(0x1b).least_renaming();
    let numbers = (Finite::number_of((chosen, sent, queue)), Finite::number_of(levels));
    assert_eq!(numbers, (1_358_595_888_639, 27));
}

/// Servers wake one at a time. In the unfair model none wakes after a higher one.
struct Waking {
    is_unfair: bool,
}

impl State<Waking> for Set<Server> {
    fn neighbours(&self, waking: &Waking, mut emit: impl FnMut(Self)) {
        for server in Server::all().filter(|&it| !self.contains(it)) {
            if !waking.is_unfair || self.iter().all(|awake| awake < server) {
                emit(self.iter().chain([server]).collect());
            }
        }
    }

    fn canonical(self, _: &Waking) -> Self {
        self.least_renaming()
    }
}

#[test]
fn a_model_or_a_property_that_treats_ids_unequally_is_named() {
    let verify = |is_unfair, property| {
        Search::new(&Waking { is_unfair }).verify([Set::new()], [property]).map(|it| it.holds())
    };
    let at_most_four = || Property::always("few", |awake: &Set<Server>| awake.len() <= 4);
    assert_eq!(verify(false, at_most_four()), Ok(true));
    let error = verify(true, at_most_four()).unwrap_err();
    assert!(error.to_string().contains("treat ids unequally"), "{error}");
    for server in Server::all() {
        let is_alone = move |awake: &Set<Server>| awake.iter().eq([server]);
        let error = verify(false, Property::sometimes("alone", is_alone)).unwrap_err();
        assert!(error.to_string().contains("the property \"alone\""), "{error}");
    }
}
