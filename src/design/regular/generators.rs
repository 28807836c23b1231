//! Reads the generators that a user wrote.

use itertools::Itertools;

use super::{Fraction, MOST_BASE, Word};
use crate::design::DesignSpec;
use crate::design::spec::column_of;
use crate::error::{Error, Result};
use crate::space::{Space, Value};

/// The factors' letters by position. Textbooks skip I, which stands for the identity.
const LETTERS: &str = "ABCDEFGHJKLMNOPQRSTUVWXYZ";

/// `factor = ±product`, with factors as positions among those that vary.
struct Generator {
    factor: usize,
    negative: bool,
    product: Vec<usize>,
}

impl Fraction {
    /// The fraction that the spec's generators define, if it has any.
    pub fn of_generators(space: &Space, spec: &DesignSpec) -> Result<Option<Self>> {
        let Some(given) = &spec.generators else { return Ok(None) };
        let texts = match given.items() {
            [Value::Text(text)] if text.contains(',') => text.split(',').map(String::from).collect_vec(),
            [Value::Text(text)] if text.matches('=').count() != 1 && !text.contains([':', '*']) => {
                text.split('=').map(str::trim).join("=").split_whitespace().map(String::from).collect()
            }
            items => items.iter().map(Value::to_string).collect(),
        };
        read(space, &texts).map(Some).map_err(|error| error.at("generators"))
    }
}

fn read(space: &Space, texts: &[String]) -> Result<Fraction> {
    let names = space.varying_names();
    let Some(first_added) = names.len().checked_sub(texts.len()) else {
        return Err(Error::input(format!("{} generators are too many for {} factors", texts.len(), names.len())));
    };
    let columns = if first_added == 0 && !texts.iter().any(|text| text.contains('=')) {
        words_of_all(texts)?
    } else {
        let generators = (first_added..).zip(texts).map(|(factor, text)| read_generator(space, factor, text));
        words_of_added(&names, &generators.try_collect::<_, Vec<_>, _>()?)?
    };
    let mut named = columns.iter().zip(&names);
    if let Some((_, name)) = named.clone().find(|(word, _)| word.bits == 0) {
        return Err(Error::input(format!("the generator of `{name}` cancels out, so that factor would never change")));
    }
    if let Some((_, name)) = named.by_ref().duplicates_by(|(word, _)| word.bits).next() {
        return Err(Error::input(format!("the generators give `{name}` the same column as an earlier factor")));
    }
    let base = columns.iter().map(|word| word.bits.ilog2() + 1).max().unwrap_or(0);
    Ok(Fraction { runs: 1 << base, columns })
}

fn too_large() -> Error {
    Error::input(format!("a regular fraction has at most {} runs, and these generators need more", 1 << MOST_BASE))
}

fn unsigned(text: &str) -> (bool, &str) {
    let text = text.trim();
    (text.starts_with('-'), text.trim_start_matches(['-', '+']).trim())
}

/// One word for every factor, as "a b ab c": each letter is a base factor.
fn words_of_all(texts: &[String]) -> Result<Vec<Word>> {
    let letters = texts.iter().flat_map(|text| unsigned(text).1.chars()).map(|letter| letter.to_ascii_lowercase());
    let letters = letters.unique().sorted().collect_vec();
    if let Some(other) = letters.iter().find(|letter| !letter.is_ascii_alphabetic()) {
        return Err(Error::input(format!("a word for every factor holds only letters, as \"a b ab\", not `{other}`")));
    }
    if letters.len() > MOST_BASE as usize {
        return Err(too_large());
    }
    let bit = |letter: char| 1 << letters.partition_point(|other| *other < letter.to_ascii_lowercase());
    let word = |(negative, text): (bool, &str)| Word { bits: text.chars().map(bit).fold(0, |a, b| a ^ b), negative };
    Ok(texts.iter().map(|text| word(unsigned(text))).collect())
}

/// The generator in this text, which defines the `default` factor unless it names another.
fn read_generator(space: &Space, default: usize, text: &str) -> Result<Generator> {
    let (factor, product) = match text.split_once('=') {
        None => (default, text),
        Some((left, right)) => match read_factors(space, left.trim())?[..] {
            [factor] => (factor, right),
            _ => return Err(Error::input(format!("`{text}` needs one factor before its `=`, as in \"D = ABC\""))),
        },
    };
    let (negative, product) = unsigned(product);
    let product = match product.parse::<u32>() {
        // A column number in Yates order, as catalogues print them.
        Ok(number) => (0..u32::BITS as usize).filter(|bit| number >> bit & 1 == 1).collect(),
        Err(_) => product.split([':', '*']).map(|part| read_factors(space, part.trim())).flatten_ok().try_collect()?,
    };
    Ok(Generator { factor, negative, product })
}

/// One factor's name; or letters, each a factor's name or else its position.
fn read_factors(space: &Space, text: &str) -> Result<Vec<usize>> {
    column_of(space, text).map(|column| vec![column]).or_else(|unknown| {
        let letters = text.chars().filter(|letter| !letter.is_whitespace());
        let by_name = |letter: char| {
            space.varying().position(|(_, factor)| factor.name.eq_ignore_ascii_case(letter.encode_utf8(&mut [0; 4])))
        };
        let by_position =
            |letter: char| LETTERS.find(letter.to_ascii_uppercase()).filter(|column| *column < space.varying().count());
        let named: Option<Vec<_>> = letters.clone().map(by_name).collect();
        named.or_else(|| letters.map(by_position).collect()).ok_or(unknown)
    })
}

fn words_of_added(names: &[&str], generators: &[Generator]) -> Result<Vec<Word>> {
    if let Some(twice) = generators.iter().duplicates_by(|generator| generator.factor).next() {
        return Err(Error::input(format!("`{}` has two generators", names[twice.factor])));
    }
    if names.len() - generators.len() > MOST_BASE as usize {
        return Err(too_large());
    }
    let mut words = vec![None; names.len()];
    let base = (0..names.len()).filter(|factor| generators.iter().all(|generator| generator.factor != *factor));
    base.enumerate().for_each(|(bit, factor)| words[factor] = Some(Word::positive(1 << bit)));
    for Generator { factor, negative, product } in generators {
        let start = Word { bits: 0, negative: *negative };
        let word = product.iter().try_fold(start, |word, part| Some(word.times((*words.get(*part)?)?)));
        let mistake =
            || format!("the generator of `{}` may use only base factors and earlier generators", names[*factor]);
        words[*factor] = Some(word.ok_or_else(|| Error::input(mistake()))?);
    }
    Ok(words.into_iter().flatten().collect())
}
