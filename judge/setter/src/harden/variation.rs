//! Changes an input's text, or a generator's arguments, at random. Most results are invalid, and
//! the validator rejects those.

use std::ops::Range;

use checker::Random;

/// The runs of bytes that satisfy `belongs`.
fn runs(text: &[u8], belongs: impl Fn(u8) -> bool) -> Vec<Range<usize>> {
    let mut start = 0;
    let chunks = text.chunk_by(|&a, &b| belongs(a) == belongs(b));
    let ranges = chunks.map(|chunk| {
        start += chunk.len();
        start - chunk.len()..start
    });
    ranges.filter(|range| belongs(text[range.start])).collect()
}

fn parse(token: &[u8]) -> Option<i64> {
    std::str::from_utf8(token).ok()?.parse().ok()
}

/// A number near this one, of another magnitude, or near one of the `notable` ones.
pub fn vary_number(number: i64, notable: &[i64], random: &mut Random) -> i64 {
    match random.range(0..9) {
        0 | 1 => number.saturating_add(*random.pick(&[-2, -1, -1, 1, 1, 2])),
        2 => random.range(0..=3),
        3 => number / random.pick(&[2, 10]),
        4 => number.saturating_mul(*random.pick(&[2, 10, 100, -1])),
        5 => random.range(number.min(0)..=number.max(0)),
        _ if notable.is_empty() => number,
        _ => (random.pick(notable)).saturating_add(*random.pick(&[-1, 0, 0, 0, 0, 1])),
    }
}

/// Changes one of the numbers in some arguments.
pub fn vary_arguments(args: &mut [String], notable: &[i64], random: &mut Random) {
    let numbers_of = |(index, arg): (usize, &String)| {
        let numbers = runs(arg.as_bytes(), |byte| byte.is_ascii_digit());
        numbers.into_iter().map(move |range| (index, range))
    };
    let numbers = Vec::from_iter(args.iter().enumerate().flat_map(numbers_of));
    if !numbers.is_empty() {
        let (index, range) = random.pick(&numbers).clone();
        let number = args[index][range.clone()].parse().unwrap_or(0);
        let varied = vary_number(number, notable, random).max(0);
        args[index].replace_range(range, &varied.to_string());
    }
}

fn swap(text: &mut Vec<u8>, a: Range<usize>, b: Range<usize>) {
    let (first, second) = if a.start < b.start { (a, b) } else { (b, a) };
    if first.end <= second.start {
        let moved = Vec::from_iter(text.splice(second.clone(), text[first.clone()].to_vec()));
        text.splice(first, moved);
    }
}

/// Changes or swaps a token, a character or a line.
pub fn vary_text(text: &mut Vec<u8>, notable: &[i64], random: &mut Random) {
    let tokens = runs(text, |byte| !byte.is_ascii_whitespace());
    if tokens.is_empty() {
        return;
    }
    // The first tokens are often parameters that matter more than any later one.
    let count = if random.chance(0.25) {
        tokens.len().min(4)
    } else {
        tokens.len()
    };
    let token = random.pick(&tokens[..count]).clone();
    let other = random.pick(&tokens).clone();
    let [byte, other_byte] = [&token, &other].map(|range| random.range(range.clone()));
    match (random.range(0..8), parse(&text[token.clone()])) {
        (0..=3, Some(number)) => {
            let varied = vary_number(number, notable, random).to_string();
            text.splice(token, varied.into_bytes());
        }
        (0 | 1, None) => text[byte] = text[other_byte],
        (2, None) => drop(text.remove(byte)),
        (3, None) => text.insert(byte, text[other_byte]),
        (4, None) => text.swap(byte, other_byte),
        (4 | 5, _) => swap(text, token, other),
        (6, _) => drop(text.splice(token, text[other].to_vec())),
        _ => {
            let lines = runs(text, |byte| byte != b'\n');
            let [line, other] = [(); 2].map(|()| random.pick(&lines).clone());
            if random.chance(0.5) {
                swap(text, line, other);
            } else {
                text.splice(line, text[other].to_vec());
            }
        }
    }
}
