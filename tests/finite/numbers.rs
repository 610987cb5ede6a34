//! Numbers, words, ranks and bytes. The figures here are a format: never change them.

use std::fmt::Debug;

use fastrand::Rng;
use statewave::finite::{Below, Finite, Id, List, Map, Set};
use statewave::{Packed, Ranked, State};

use super::containers::any;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Finite, Packed, Ranked)]
enum Message<T> {
    Ping,
    Vote { from: Id<3>, is_for: bool },
    Carry(T, Option<T>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Finite)]
enum Never {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Finite, Packed, Ranked)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Node {
    round: Below<5>,
    votes: Map<Id<3>, Option<bool>>,
    seen: Set<Message<bool>>,
    log: List<Id<3>, 2>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Packed)]
struct Full(Set<Below<128>, 2>);

macro_rules! states {
    ($($type:ty),*) => {$(
        impl State for $type {
            fn neighbours(&self, _: &(), _: impl FnMut(Self)) {}
        }
    )*};
}

states!(Message<bool>, Node, Full);

fn is_numbered_in_order<T: Finite + Ord>(count: usize) {
    assert_eq!(T::all().len(), count);
    assert!(T::all().map(T::number_of).eq(0..count as u128));
    assert!(T::all().is_sorted_by(|one, other| one < other));
}

#[test]
fn values_are_numbered_densely_and_in_their_order() {
    is_numbered_in_order::<Message<Below<3>>>(1 + 6 + 12);
    is_numbered_in_order::<Message<Never>>(7);
    is_numbered_in_order::<(Option<bool>, [Id<3>; 2], ())>(27);
    is_numbered_in_order::<Never>(0);
}

fn comes_back<T: Finite + Debug + PartialEq>(count: u128) {
    assert_eq!(T::COUNT, count);
    let mut random = Rng::with_seed(2);
    for number in (0..200).map(|_| random.u128(..count)).chain([0, count - 1]) {
        assert_eq!(T::number_of(T::from_number(number)), number);
    }
}

#[test]
fn containers_are_numbered_densely() {
    comes_back::<Set<Below<100>, 2>>(1 << 100);
    comes_back::<Map<Id<4>, Option<bool>>>(81);
    comes_back::<Map<Id<70>, Option<bool>, 3>>(3_u128.pow(70));
    comes_back::<Map<Id<3>, Set<Id<3>>>>(512);
    comes_back::<List<Id<3>, 3>>(1 + 3 + 9 + 27);
    comes_back::<List<(), 4>>(5);
    comes_back::<[u32; 3]>(1 << 96);
    comes_back::<Node>(5 * 27 * 8192 * 13);
}

#[test]
fn words_and_ranks_come_back() {
    let random = &mut Rng::with_seed(3);
    for _ in 0..200 {
        let (node, message): (Node, Message<bool>) = (any(random), any(random));
        assert_eq!(
            [Node::unpack(node.pack(&()), &()), Node::unrank(node.rank(&()), &())],
            [node; 2]
        );
        assert_eq!(
            [Message::unpack(message.pack(&()), &()), Message::unrank(message.rank(&()), &())],
            [message; 2]
        );
        let word = random.u128(..);
        assert_eq!(Full::unpack(word, &()).pack(&()), word);
    }
    assert_eq!([Node::size(&()), Message::<bool>::size(&())], [5 * 27 * 8192 * 13, 13]);
}

fn node() -> Node {
    let id = |number| Id::new(number).unwrap();
    let mut node = Node {
        round: Below::new(3).unwrap(),
        votes: Map::filled(None),
        seen: Set::new(),
        log: List::new(),
    };
    node.votes.set(id(1), Some(true));
    node.votes.set(id(2), Some(false));
    node.seen.extend([Message::Ping, Message::Vote { from: id(2), is_for: false }]);
    [2, 0].into_iter().for_each(|it| node.log.push(id(it)).unwrap());
    node
}

#[test]
fn the_layout_is_as_documented() {
    let [round, votes, seen, log] = [3, 2 * 3 + 9, 1 | 1 << 5, (2 + 1) + 3];
    let word: u32 = node().pack(&());
    assert_eq!(word, round | votes << 3 | seen << 8 | log << 21);
    assert_eq!(node().rank(&()), u64::from(((round * 27 + votes) * 8192 + seen) * 13 + log));
    assert_eq!(Message::Carry(true, Some(false)).pack(&()), 7 + 3 + 1_u128);
}

#[test]
#[cfg(feature = "serde")]
fn serde_writes_words_and_refuses_what_is_no_value() {
    let text = r#"{"round":3,"votes":[24],"seen":[33],"log":[2,0]}"#;
    assert_eq!(serde_json::to_string(&node()).unwrap(), text);
    assert_eq!(serde_json::from_str::<Node>(text).unwrap(), node());
    for (right, wrong) in [
        (":3", ":5"),
        ("24", "27"),
        ("24", "64"),
        ("33", "8192"),
        ("[33]", "[]"),
        ("2,0", "3"),
        ("2,0", "0,0,0"),
    ] {
        assert!(serde_json::from_str::<Node>(&text.replace(right, wrong)).is_err(), "{wrong}");
    }
}
