//! The processor and kernel features that safe Rust cannot reach. All `unsafe` code is here.
//!
//! Each has a portable form, which `--cfg statewave_portable` selects on any machine.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::sync::atomic::AtomicUsize;

pub(super) use cpu::{equal_bytes, prefetch};

/// `count` zero words, without writing them if the allocator has pages that are zero already.
pub(super) fn zeroed_words(count: usize) -> Option<Vec<AtomicUsize>> {
    if count == 0 {
        return Some(Vec::new());
    }
    let layout = Layout::array::<AtomicUsize>(count).ok()?;
    // SAFETY: the layout's size is not zero.
    let block = unsafe { alloc::alloc_zeroed(layout) };
    // SAFETY: the block is from the global allocator, with the layout of `count` words, and zero
    // bytes are a valid word.
    (!block.is_null()).then(|| unsafe { Vec::from_raw_parts(block.cast(), count, count) })
}

/// Moves the items of each of `parts` onto the end of `list`, the parts in parallel.
///
/// `list` must have room for them, or this panics.
#[cfg(feature = "parallel")]
pub(super) fn append<'a, T: Send + 'a>(
    list: &mut Vec<T>,
    parts: impl Iterator<Item = &'a mut Vec<T>>,
) {
    use rayon::prelude::*;

    let (mut spare, mut moved, mut jobs) = (list.spare_capacity_mut(), 0, Vec::new());
    for part in parts {
        let place;
        (place, spare) = std::mem::take(&mut spare).split_at_mut(part.len());
        moved += part.len();
        jobs.push((place, part));
    }
    jobs.into_par_iter().for_each(|(place, part)| {
        for (slot, item) in place.iter_mut().zip(part.drain(..)) {
            slot.write(item);
        }
    });
    // SAFETY: the places tile the first `moved` spare slots, and each was filled from a part
    // of its own length.
    unsafe { list.set_len(list.len() + moved) };
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(statewave_portable)))]
mod cpu {
    use std::arch::x86_64::{
        _MM_HINT_T0, _mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_prefetch,
        _mm_set1_epi8,
    };

    /// Asks for `list[index]` to be brought into cache. The index need not be in range.
    #[inline]
    pub(crate) fn prefetch<T>(list: &[T], index: usize) {
        // SAFETY: SSE is enabled, and a prefetch neither reads nor faults, whatever its address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(list.as_ptr().wrapping_add(index).cast()) }
    }

    /// Bit `i` of the result is set if `bytes[i] == byte`.
    #[inline]
    pub(crate) fn equal_bytes(bytes: &[u8; 16], byte: u8) -> u32 {
        // SAFETY: SSE2 is enabled, and the load reads the 16 bytes of `bytes` at any alignment.
        unsafe {
            let bytes = _mm_loadu_si128(bytes.as_ptr().cast());
            _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte as i8))) as u32
        }
    }
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2", not(statewave_portable))))]
mod cpu {
    #[inline]
    pub(crate) fn prefetch<T>(_list: &[T], _index: usize) {}

    #[inline]
    pub(crate) fn equal_bytes(bytes: &[u8; 16], byte: u8) -> u32 {
        const ONES: u64 = 0x0101_0101_0101_0101;
        const LOW_SEVEN: u64 = 0x7f * ONES;
        /// Multiplying by this brings the low bit of each byte into the top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let half = |word: u64| {
            let differences = word ^ (u64::from(byte) * ONES);
            let equal = !(((differences & LOW_SEVEN) + LOW_SEVEN) | differences | LOW_SEVEN);
            ((equal >> 7).wrapping_mul(GATHER) >> 56) as u32
        };
        let both = u128::from_le_bytes(*bytes);
        half(both as u64) | half((both >> 64) as u64) << 8
    }
}

/// Asks the kernel to back a large list with huge pages, which spares most misses of the TLB.
#[cfg(all(target_os = "linux", not(miri), not(statewave_portable)))]
#[inline]
pub(super) fn advise_huge_pages<T>(list: &Vec<T>) {
    const WORTHWHILE: usize = 4 << 20;
    let bytes = list.capacity() * size_of::<T>();
    if bytes < WORTHWHILE {
        return;
    }
    // SAFETY: `sysconf` has no preconditions.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) }.max(1) as usize;
    // Take in the whole first page. Advice on part of a mapping splits it, and then the allocator
    // can grow the list only by copying.
    let before = list.as_ptr().addr() % page;
    let start = list.as_ptr().cast::<u8>().wrapping_sub(before);
    // SAFETY: this advice changes neither the contents nor the protection of any page. If it is
    // refused, the list keeps small pages.
    unsafe { libc::madvise(start.cast_mut().cast(), before + bytes, libc::MADV_HUGEPAGE) };
}

#[cfg(not(all(target_os = "linux", not(miri), not(statewave_portable))))]
pub(super) fn advise_huge_pages<T>(_list: &Vec<T>) {}

#[cfg(test)]
mod tests {
    use super::equal_bytes;

    #[test]
    fn equal_bytes_marks_exactly_the_equal_bytes() {
        for byte in 0..=u8::MAX {
            // Bytes that differ in one bit are where a borrow between lanes would show.
            for other in [byte ^ 1, byte ^ 0x80, !byte] {
                for wanted in (0..=u32::from(u16::MAX)).step_by(257).chain((0..16).map(|i| 1 << i))
                {
                    let bytes =
                        std::array::from_fn(|i| if wanted >> i & 1 == 1 { byte } else { other });
                    assert_eq!(equal_bytes(&bytes, byte), wanted);
                }
            }
        }
    }
}
