//! Generators: how their tests are named, which arguments they get, and which tests are still to be
//! made.

use std::collections::BTreeSet;

use crate::{Error, ProgramRef, TestName};

/// The file that lists a problem's generated tests.
pub const LOCKFILE: &str = "generated.lock";

/// A `{a..b}` in a generator's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeRange {
    /// The value for the first test.
    pub first: i64,
    /// The value for the last test.
    pub last: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum ArgPart {
    Text(String),
    Seed,
    Size(SizeRange),
}

/// A family of generated tests.
#[derive(Clone, Debug, PartialEq)]
pub struct GeneratorSpec {
    /// The tests' name before their number.
    pub name: TestName,
    pub program: ProgramRef,
    pub count: u32,
    /// The numbers, from 1, of the tests that are left out.
    pub skip: BTreeSet<u32>,
    args: Vec<Vec<ArgPart>>,
}

fn parse_word(mut word: &str) -> Result<Vec<ArgPart>, String> {
    let mut pieces = Vec::new();
    while let Some((before, rest)) = word.split_once('{') {
        let (inside, after) = rest.split_once('}').ok_or("a `{` is not closed")?;
        let range = inside.split_once("..").and_then(|(first, last)| {
            Some(SizeRange {
                first: first.parse().ok()?,
                last: last.parse().ok()?,
            })
        });
        pieces.push(ArgPart::Text(before.to_owned()));
        pieces.push(match range {
            Some(range) => ArgPart::Size(range),
            None if inside == "seed" => ArgPart::Seed,
            None => {
                return Err(format!(
                    "`{{{inside}}}` is neither {{seed}} nor a size like {{1..50}}"
                ));
            }
        });
        word = after;
    }
    pieces.push(ArgPart::Text(word.to_owned()));
    Ok(pieces)
}

impl GeneratorSpec {
    /// Fails if a placeholder in `args` is malformed.
    pub fn new(
        name: TestName,
        program: ProgramRef,
        args: &[String],
        count: u32,
    ) -> Result<Self, String> {
        let words = args.iter().map(|word| parse_word(word));
        Ok(Self {
            name,
            program,
            count,
            skip: BTreeSet::new(),
            args: words.collect::<Result<_, _>>()?,
        })
    }

    /// The arguments as [`new`](Self::new) takes them, with their placeholders.
    pub fn template(&self) -> Vec<String> {
        self.render("{seed}", |SizeRange { first, last }| {
            format!("{{{first}..{last}}}")
        })
    }

    /// The arguments with each placeholder replaced.
    fn render(&self, seed: &str, mut size: impl FnMut(SizeRange) -> String) -> Vec<String> {
        let mut render_part = |part: &ArgPart| match part {
            ArgPart::Text(text) => text.clone(),
            ArgPart::Seed => seed.to_owned(),
            ArgPart::Size(range) => size(*range),
        };
        let render_word = |word: &Vec<ArgPart>| word.iter().map(&mut render_part).collect();
        self.args.iter().map(render_word).collect()
    }

    /// The size ranges in the arguments, in order.
    pub fn sizes(&self) -> Vec<SizeRange> {
        let range = |piece: &ArgPart| match piece {
            ArgPart::Size(range) => Some(*range),
            _ => None,
        };
        self.args.iter().flatten().filter_map(range).collect()
    }

    /// Whether the arguments hold a seed.
    pub fn is_seeded(&self) -> bool {
        self.args.iter().any(|word| word.contains(&ArgPart::Seed))
    }

    /// The arguments for a seed and one value for each of the [`sizes`](Self::sizes).
    pub fn arguments(&self, seed: u32, sizes: &[i64]) -> Vec<String> {
        let mut sizes = sizes.iter();
        let size = |range: SizeRange| sizes.next().unwrap_or(&range.last).to_string();
        self.render(&seed.to_string(), size)
    }

    /// The numbers of the tests that are not skipped.
    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        (1..=self.count).filter(|number| !self.skip.contains(number))
    }

    pub fn test_name(&self, number: u32) -> TestName {
        let width = self.count.to_string().len().max(2);
        TestName::unchecked(format!("{}-{number:0width$}", self.name))
    }

    /// The name and the arguments of each test.
    pub fn tests(&self) -> impl Iterator<Item = (TestName, Vec<String>)> {
        let steps = i128::from(self.count) - 1;
        self.numbers().map(move |number| {
            let name = self.test_name(number);
            let spread = |SizeRange { first, last }| match i128::from(last) - i128::from(first) {
                _ if steps == 0 => last,
                span => {
                    let offset = (span.abs() * i128::from(number - 1) + steps / 2) / steps;
                    (i128::from(first) + offset * span.signum()) as i64
                }
            };
            let sizes: Vec<i64> = self.sizes().into_iter().map(spread).collect();
            let arguments = self.arguments(seed_of(&name), &sizes);
            (name, arguments)
        })
    }
}

/// The 32-bit FNV-1a hash of the name, with the top bit cleared so that it fits any `int`.
fn seed_of(name: &TestName) -> u32 {
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    name.as_str().bytes().fold(0x811C_9DC5, step) & 0x7FFF_FFFF
}

/// Tests that a package describes but does not hold. Until they are made, their files do not exist.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PendingTests {
    /// The generator calls that write inputs.
    pub inputs: Vec<GeneratorCall>,
    /// The positions of the tests that the reference solution has to answer.
    pub answers: Vec<usize>,
    /// The reason why some tests cannot be made. Such a problem can be shown, but not judged.
    pub blocker: Option<Error>,
}

/// One run of a generator.
#[derive(Clone, Debug, PartialEq)]
pub struct GeneratorCall {
    pub program: ProgramRef,
    pub args: Vec<String>,
    /// The position of each test that the run makes, and the file that holds that test unless it is
    /// printed.
    pub tests: Vec<(usize, Option<String>)>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_is_fnv_1a() {
        // The published value for "a" is 0xE40C292C.
        assert_eq!(seed_of(&"a".parse().unwrap()), 0x640C_292C);
    }

    #[test]
    fn sizes_spread_over_the_count_with_both_ends() {
        let args = ["n={1..10}".to_owned(), "{5..-5}".to_owned()];
        let generator =
            GeneratorSpec::new("r".parse().unwrap(), ProgramRef::new("g.rs"), &args, 3).unwrap();
        let tests: Vec<_> = generator
            .tests()
            .map(|(n, a)| format!("{n} {}", a.join(" ")))
            .collect();
        assert_eq!(tests, ["r-01 n=1 5", "r-02 n=6 0", "r-03 n=10 -5"]);
    }
}
