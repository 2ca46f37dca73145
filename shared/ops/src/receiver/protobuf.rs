//! How much a protobuf message would come to, before any memory is spent on decoding it.

use prost::decode_length_delimiter;
use prost::encoding::decode_varint;

/// The decoder goes no deeper.
const DEPTH_LIMIT: usize = 100;

/// The most messages and strings that `body` can hold. With no schema to say which is which, a
/// string's bytes are counted too for as long as they pass for a message, which is seldom long.
pub fn count_values(body: &[u8]) -> usize {
    let mut count = 0;
    walk(body, 0, &mut count);
    count
}

/// Stops at the first thing that is no field.
fn walk(mut rest: &[u8], depth: usize, count: &mut usize) -> Option<()> {
    while !rest.is_empty() && depth <= DEPTH_LIMIT {
        let length = match decode_varint(&mut rest).ok()? & 7 {
            0 => decode_varint(&mut rest).map(|_| 0).ok()?,
            1 => 8,
            2 => {
                let length = decode_length_delimiter(&mut rest).ok()?;
                walk(rest.get(..length)?, depth + 1, count);
                *count += 1;
                length
            }
            // The two ends of a group.
            3 | 4 => 0,
            5 => 4,
            _ => return None,
        };
        rest = rest.get(length..)?;
    }
    Some(())
}
