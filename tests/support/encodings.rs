//! Text in encodings other than UTF-8, each little-endian and big-endian.

pub fn utf_16(text: &str) -> [Vec<u8>; 2] {
    [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| text.encode_utf16().flat_map(bytes).collect())
}

pub fn utf_32(text: &str) -> [Vec<u8>; 2] {
    let units = || text.chars().map(u32::from);
    [u32::to_le_bytes, u32::to_be_bytes].map(|bytes| units().flat_map(bytes).collect())
}
