//! Tuples of bounded numbers.

/// The tuples whose `i`th digit is below `radices[i]`. The first digit changes fastest.
///
/// It borrows or owns its radices, as an array, a slice or a `Vec`. Both ways take O(digits) time.
///
/// ```
/// // A column, a row, and a set of three keys.
/// let places = statewave::rank::MixedRadix::new([80, 25, 1 << 3]).unwrap();
/// assert_eq!(places.count(), 16_000);
/// assert_eq!(places.rank([5, 2, 0]), Some(165));
/// assert!(places.unrank(165).unwrap().eq([5, 2, 0]));
/// assert_eq!(places.rank([80, 2, 0]), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MixedRadix<Radices = Vec<u64>> {
    radices: Radices,
    count: u64,
}

impl<Radices: AsRef<[u64]>> MixedRadix<Radices> {
    /// `None` if a radix is 0, or if a `u64` cannot count the tuples.
    #[inline]
    #[must_use]
    pub fn new(radices: Radices) -> Option<Self> {
        let count = radices.as_ref().iter().try_fold(1_u64, |count, &it| count.checked_mul(it))?;
        (count > 0).then_some(Self { radices, count })
    }

    /// The number of tuples.
    #[must_use]
    pub fn count(&self) -> u64 {
        self.count
    }

    /// `None` unless there is one digit for each radix, and below it.
    #[inline]
    #[must_use]
    pub fn rank(&self, digits: impl IntoIterator<Item = u64>) -> Option<u64> {
        let mut digits = digits.into_iter();
        let (mut rank, mut weight) = (0, 1);
        for &radix in self.radices.as_ref() {
            rank += weight * digits.next().filter(|&digit| digit < radix)?;
            weight *= radix;
        }
        digits.next().is_none().then_some(rank)
    }

    /// The digits in order. `None` unless `rank` is below [`count`](Self::count).
    #[inline]
    #[must_use]
    pub fn unrank(&self, mut rank: u64) -> Option<impl ExactSizeIterator<Item = u64>> {
        if rank >= self.count {
            return None;
        }
        Some(self.radices.as_ref().iter().map(move |&radix| {
            let digit = rank % radix;
            rank /= radix;
            digit
        }))
    }
}
