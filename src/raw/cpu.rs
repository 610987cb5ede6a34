//! Prefetching and the vector compare, for x86-64 and 64-bit Arm, and their portable forms.

/// Asks for `list[index]` to be brought into the second-level cache, which keeps more reads in flight
/// than the first. The index need not be in range.
#[inline(always)]
pub(crate) fn prefetch<T>(list: &[T], index: usize) {
    prefetch_at(list.as_ptr().wrapping_add(index));
}

/// The same for any address at all.
#[inline(always)]
pub(crate) fn prefetch_at<T>(address: *const T) {
    native::prefetch(address.cast());
}

/// Asks for `list[index]` in order to write it, which also takes it from the caches of other cores.
#[inline(always)]
pub(crate) fn prefetch_to_write<T>(list: &[T], index: usize) {
    native::prefetch_to_write(list.as_ptr().wrapping_add(index).cast());
}

/// Tells the compiler that the branch which calls this is seldom taken.
#[cold]
#[inline]
pub(crate) fn seldom() {}

/// Bit `i` of the result is set if `bytes[i] == byte`.
#[inline(always)]
pub(crate) fn equal_bytes(bytes: &[u8; 16], byte: u8) -> u32 {
    native::equal_bytes(bytes, byte)
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod native {
    use std::arch::x86_64::{
        _MM_HINT_T1, _mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_prefetch,
        _mm_set1_epi8,
    };

    #[inline(always)]
    pub(super) fn prefetch(address: *const u8) {
        // SAFETY: SSE is enabled, and a prefetch neither reads nor faults, whatever its address.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }

    #[inline(always)]
    pub(super) fn prefetch_to_write(address: *const u8) {
        #[cfg(not(miri))]
        // SAFETY: it is a hint too, and the x86-64 processors that lack it take it for a `nop`.
        unsafe {
            std::arch::asm!("prefetchw [{}]", in(reg) address, options(readonly, nostack, preserves_flags))
        }
    }

    #[inline(always)]
    pub(super) fn equal_bytes(bytes: &[u8; 16], byte: u8) -> u32 {
        // SAFETY: SSE2 is enabled, and the load reads the 16 bytes of `bytes` at any alignment.
        unsafe {
            let bytes = _mm_loadu_si128(bytes.as_ptr().cast());
            _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte as i8))) as u32
        }
    }
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod native {
    use std::arch::aarch64::{
        vaddvq_u16, vandq_u8, vceqq_u8, vdupq_n_u8, vextq_u8, vld1q_u8, vreinterpretq_u16_u8,
        vzip1q_u8,
    };
    use std::arch::asm;

    #[inline(always)]
    pub(super) fn prefetch(address: *const u8) {
        // SAFETY: `prfm` is a hint. It neither reads nor faults, whatever its address.
        unsafe {
            asm!("prfm pldl2keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags))
        }
    }

    #[inline(always)]
    pub(super) fn prefetch_to_write(address: *const u8) {
        // SAFETY: as in `prefetch`.
        unsafe {
            asm!("prfm pstl2keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags))
        }
    }

    /// NEON cannot gather a bit from each lane. So each equal lane keeps a bit of its own, the two
    /// halves are paired into 16-bit lanes, and those are added up.
    #[inline(always)]
    pub(super) fn equal_bytes(bytes: &[u8; 16], byte: u8) -> u32 {
        const BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];
        // SAFETY: NEON is enabled, and each load reads an array of 16 bytes at any alignment.
        unsafe {
            let equal = vceqq_u8(vld1q_u8(bytes.as_ptr()), vdupq_n_u8(byte));
            let bits = vandq_u8(equal, vld1q_u8(BITS.as_ptr()));
            vaddvq_u16(vreinterpretq_u16_u8(vzip1q_u8(bits, vextq_u8::<8>(bits, bits)))).into()
        }
    }
}

#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
)))]
use portable as native;

#[allow(dead_code, reason = "it is compiled and tested on every processor")]
mod portable {
    #[inline(always)]
    pub(super) fn prefetch(_: *const u8) {}

    #[inline(always)]
    pub(super) fn prefetch_to_write(_: *const u8) {}

    #[inline]
    pub(super) fn equal_bytes(bytes: &[u8; 16], byte: u8) -> u32 {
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

#[cfg(test)]
mod tests {
    use super::{equal_bytes, portable};

    #[test]
    fn equal_bytes_marks_exactly_the_equal_bytes() {
        for byte in 0..=u8::MAX {
            // Bytes that differ in one bit are where a borrow between lanes would show.
            for other in [byte ^ 1, byte ^ 0x80, !byte] {
                for wanted in (0..=u32::from(u16::MAX)).step_by(251).chain((0..16).map(|i| 1 << i))
                {
                    let bytes =
                        std::array::from_fn(|i| if wanted >> i & 1 == 1 { byte } else { other });
                    assert_eq!(equal_bytes(&bytes, byte), wanted);
                    assert_eq!(portable::equal_bytes(&bytes, byte), wanted);
                }
            }
        }
    }
}
