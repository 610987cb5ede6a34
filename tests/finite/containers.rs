//! Each container against the standard one.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::Debug;
use std::hash::{BuildHasher, Hash, RandomState};

use fastrand::Rng;
use statewave::finite::{Below, Finite, Id, List, Map, Set};

pub fn any<T: Finite>(random: &mut Rng) -> T {
    T::from_number(random.u128(..T::COUNT))
}

/// Takes random steps with a container and its model. After each they print alike, and are ordered alike against
/// their earlier selves.
fn follow<Ours: Copy + Debug + Ord + Hash, Theirs: Clone + Debug + Ord>(
    mut ours: Ours,
    mut theirs: Theirs,
    step: impl Fn(&mut Ours, &mut Theirs, &mut Rng),
) {
    let (random, hasher) = (&mut Rng::with_seed(1), RandomState::new());
    let mut earlier = vec![(ours, theirs.clone())];
    for _ in 0..400 {
        step(&mut ours, &mut theirs, random);
        assert_eq!(format!("{ours:?}"), format!("{theirs:?}"));
        for (our_old, their_old) in earlier.iter().rev().take(8) {
            assert_eq!(ours.cmp(our_old), theirs.cmp(their_old));
            let is_same = theirs == *their_old;
            assert_eq!(
                [ours == *our_old, hasher.hash_one(ours) == hasher.hash_one(our_old)],
                [is_same; 2]
            );
        }
        earlier.push((ours, theirs.clone()));
    }
}

fn set<T: Finite + Debug + Ord, const WORDS: usize>() {
    follow(Set::<T, WORDS>::new(), BTreeSet::new(), |ours, theirs, random| {
        let value = any(random);
        assert_eq!(ours.contains(value), theirs.contains(&value));
        if random.bool() {
            assert_eq!(ours.insert(value), theirs.insert(value));
        } else {
            assert_eq!(ours.remove(value), theirs.remove(&value));
        }
        assert_eq!((ours.len(), ours.is_empty()), (theirs.len(), theirs.is_empty()));
    });
}

#[test]
fn sets_combine_as_btree_sets_do() {
    let random = &mut Rng::with_seed(2);
    for _ in 0..20 {
        let members: [[Below<130>; 40]; 2] = [(); 2].map(|()| [(); 40].map(|()| any(random)));
        let ([one, other], [left, right]) =
            (members.map(Set::<_, 3>::from), members.map(BTreeSet::from));
        assert_eq!(
            [one | other, one & other, one - other].map(|set| BTreeSet::from_iter(set.iter())),
            [&left | &right, &left & &right, &left - &right]
        );
    }
}

#[test]
fn a_set_is_a_btree_set() {
    set::<Option<bool>, 1>();
    set::<(Id<8>, Id<8>), 1>();
    set::<(Below<43>, Option<bool>), 3>();
}

fn map<K: Finite + Debug + Ord, V: Finite + Debug + Ord, const WORDS: usize>() {
    let first = V::from_number(V::COUNT - 1);
    let model = BTreeMap::from_iter(K::all().map(|key| (key, first)));
    follow(Map::<K, V, WORDS>::filled(first), model, |ours, theirs, random| {
        let (key, value) = (any(random), any(random));
        assert_eq!(
            Some(ours.update(key, |it| std::mem::replace(it, value))),
            theirs.insert(key, value)
        );
    });
}

#[test]
fn a_map_is_a_btree_map() {
    map::<Id<3>, Option<bool>, 1>();
    map::<bool, (), 1>();
    map::<(), u64, 1>();
    // These have values that lie across words.
    map::<Below<25>, Below<20>, 2>();
    map::<Id<3>, (u64, Below<1000>), 4>();
}

fn list<T: Finite + Debug + Ord + Hash, const MOST: usize>() {
    follow(List::<T, MOST>::new(), VecDeque::new(), |ours, theirs, random| {
        let (value, at) = (any(random), random.usize(..MOST + 2));
        assert_eq!(ours.get(at), theirs.get(at).copied());
        match random.u8(..4) {
            0 => assert_eq!(ours.pop_front(), theirs.pop_front()),
            1 => assert_eq!(ours.remove(at), theirs.remove(at)),
            _ => {
                assert_eq!(ours.push(value).is_ok(), theirs.len() < MOST);
                theirs.push_back(value);
                theirs.truncate(MOST);
            }
        }
        assert_eq!((ours.len(), ours.is_empty()), (theirs.len(), theirs.is_empty()));
    });
}

#[test]
fn a_list_is_a_bounded_deque() {
    list::<bool, 0>();
    list::<Option<bool>, 3>();
    list::<u32, 9>();
}

#[test]
fn a_number_stays_below_its_bound() {
    let two = Below::<3>::new(2).unwrap();
    assert_eq!(
        [Below::new(3), two.checked_add(1), two.checked_add(usize::MAX), two.checked_sub(3)],
        [None; 4]
    );
    assert_eq!((two.checked_sub(2), Id::<3>::new(3)), (Some(Below::default()), None));
}

#[test]
fn a_for_loop_goes_through_a_container_or_its_reference() {
    fn assert_gives<C, T: PartialEq + std::fmt::Debug>(container: C, expected: &[T])
    where
        C: IntoIterator<Item = T>,
        for<'a> &'a C: IntoIterator<Item = T>,
    {
        assert_eq!(Vec::from_iter(&container), expected);
        assert_eq!(Vec::from_iter(container), expected);
    }

    assert_gives(Set::<u8, 4>::from([255, 0, 64]), &[0, 64, 255]);
    let (mut map, mut list) = (Map::<bool, u8>::filled(7), List::<u8, 3>::new());
    map.set(true, 9);
    assert_gives(map, &[(false, 7), (true, 9)]);
    list.push(5).and(list.push(2)).unwrap();
    assert_gives(list, &[5, 2]);
}
