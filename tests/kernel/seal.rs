//! Forges saved runs. The fuzzer uses it too, or it would never get past the header.

/// Gives a saved run the checksum of docs/formats.md, if it has a whole header.
pub fn seal(bytes: &mut [u8]) -> Option<()> {
    let (header, body) = bytes.split_first_chunk_mut::<48>()?;
    let end = u64::from_le_bytes(*header[32..].first_chunk()?);
    let sum = body.as_chunks().0.iter().fold(end, |hash, word| {
        let z = hash.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ u64::from(u32::from_le_bytes(*word));
        let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    });
    header[40..].copy_from_slice(&sum.to_le_bytes());
    Some(())
}
