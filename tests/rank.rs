//! The numberings, against listing their values in order.

use statewave::rank::{Combinations, MixedRadix, PartialPermutations, Permutations};

#[test]
fn permutations_are_numbered_in_dictionary_order_and_nothing_else_is() {
    for items in 0..=6_usize {
        let orders = Permutations::new(items).unwrap();
        let mut count = 0;
        // Every word of this length over one letter too many, in dictionary order.
        for word in 0..(items + 1).pow(items as u32) {
            let letter = |at| (word / (items + 1).pow(at) % (items + 1)) as u8;
            let word: Vec<_> = (0..items as u32).rev().map(letter).collect();
            let is_order = (0..items as u8).all(|item| word.contains(&item));
            assert_eq!(orders.rank(word.clone()), is_order.then_some(count), "{word:?}");
            if is_order {
                assert!(orders.unrank(count).unwrap().eq(word));
                count += 1;
            }
        }
        assert_eq!(orders.count(), count);
        assert!(orders.unrank(count).is_none());
    }
}

#[test]
fn partial_permutations_are_numbered_in_dictionary_order_and_nothing_else_is() {
    for (items, length) in [(0, 0), (5, 0), (4, 4), (6, 3), (16, 3), (17, 3), (64, 2_u32)] {
        let (sequences, mut count) = (PartialPermutations::new(items, length as usize).unwrap(), 0);
        for word in 0..(items + 1).pow(length) {
            let word = Vec::from_iter(
                (0..length).rev().map(|at| (word / (items + 1).pow(at) % (items + 1)) as u8),
            );
            let is_valid = (0..word.len())
                .all(|at| usize::from(word[at]) < items && !word[..at].contains(&word[at]));
            assert_eq!(sequences.rank(word.clone()), is_valid.then_some(count), "{word:?}");
            if is_valid {
                assert!(sequences.unrank(count).unwrap().eq(word));
                count += 1;
            }
        }
        assert_eq!((sequences.count(), sequences.unrank(count).is_none()), (count, true));
    }
    let longest = PartialPermutations::new(64, 10).unwrap();
    assert!(longest.unrank(longest.count() - 1).unwrap().eq((54..64).rev()));
    for (items, length) in [(64, 11), (65, 1), (3, 4), (21, 20)] {
        assert_eq!(PartialPermutations::new(items, length), None);
    }
}

#[test]
fn long_permutations_come_back_from_their_ranks() {
    for items in 7..=20 {
        let orders = Permutations::new(items).unwrap();
        assert_eq!(orders.rank((0..items as u8).rev()), Some(orders.count() - 1));
        assert_eq!(orders.rank(vec![items as u8 - 1; items]), None);
        assert_eq!((orders.rank(0..items as u8 - 1), orders.rank(0..=items as u8)), (None, None));
        for rank in (0..1000).map(|step| (orders.count() / 1000 * step + step) % orders.count()) {
            assert_eq!(orders.rank(orders.unrank(rank).unwrap()), Some(rank));
        }
    }
    assert_eq!(Permutations::new(21), None);
}

#[test]
fn combinations_are_numbered_by_value_and_nothing_else_is() {
    for (cells, chosen) in (0..=9).flat_map(|cells| (0..=cells).map(move |it| (cells, it))) {
        let choices = Combinations::new(cells, chosen).unwrap();
        let mut count = 0;
        for mask in 0..4_u64 << cells {
            let is_choice = mask >> cells == 0 && mask.count_ones() as usize == chosen;
            assert_eq!(choices.rank(mask), is_choice.then_some(count));
            if is_choice {
                assert_eq!(choices.unrank(count), Some(mask));
                count += 1;
            }
        }
        assert_eq!((choices.count(), choices.unrank(count)), (count, None));
    }
}

#[test]
fn combinations_reach_64_cells() {
    let halves = Combinations::new(64, 32).unwrap();
    assert_eq!(halves.count(), 1_832_624_140_942_590_534);
    assert_eq!(halves.rank(u64::MAX << 32), Some(halves.count() - 1));
    assert_eq!(halves.unrank(halves.count() - 1), Some(u64::MAX << 32));
    assert_eq!(Combinations::new(64, 64).unwrap().unrank(0), Some(u64::MAX));
    assert_eq!((Combinations::new(65, 1), Combinations::new(3, 4)), (None, None));
}

#[test]
fn mixed_radix_counts_with_its_first_digit_fastest() {
    let tuples = MixedRadix::new(vec![2, 1, 3]).unwrap();
    let listed = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1], [0, 0, 2], [1, 0, 2]];
    for (rank, digits) in (0..).zip(listed) {
        assert_eq!(tuples.rank(digits), Some(rank));
        assert!(tuples.unrank(rank).unwrap().eq(digits));
    }
    assert!(tuples.count() == 6 && tuples.unrank(6).is_none());
    for digits in [&[2, 0, 0][..], &[0, 1, 0], &[0, 0], &[0, 0, 0, 0]] {
        assert_eq!(tuples.rank(digits.iter().copied()), None);
    }
    assert_eq!((MixedRadix::new([3, 0]), MixedRadix::new([1 << 32; 2])), (None, None));
    assert_eq!(MixedRadix::new([u64::MAX]).unwrap().rank([u64::MAX - 1]), Some(u64::MAX - 1));
}
