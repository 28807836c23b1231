//! The grammar of `when` and `exclude`: comparisons, `in`, arithmetic, `and`, `or` and `not`.

use winnow::ascii::multispace0;
use winnow::combinator::{alt, delimited, not, opt, preceded, repeat, separated, terminated};
use winnow::error::ContextError;
use winnow::prelude::*;
use winnow::token::{one_of, take_till, take_while};

use super::Value;
use crate::error::{Error, Result};

/// These two keep the recursion of parsing and evaluating far inside a thread's stack.
const MOST_CHARACTERS: usize = 4000;
const MOST_NESTING: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

#[derive(Clone, Debug)]
pub enum Expression {
    Literal(Value),
    /// A factor's name, and its position once a `Condition` has looked it up.
    Factor(String, usize),
    Calculate(Box<Self>, Vec<(Arithmetic, Self)>),
    Compare(Box<Self>, Comparison, Box<Self>),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Expression {
    /// Whether it is a plain value or arithmetic on such. A list or a chain copies what it compares,
    /// and copies within copies would double with each level of nesting.
    fn is_operand(&self) -> bool {
        match self {
            Self::Literal(_) | Self::Factor(..) => true,
            Self::Calculate(first, rest) => first.is_operand() && rest.iter().all(|(_, part)| part.is_operand()),
            _ => false,
        }
    }
}

type Parsed<T = Expression> = winnow::Result<T>;

pub fn parse(text: &str) -> Result<Expression> {
    if text.len() > MOST_CHARACTERS {
        return Err(Error::input(format!("a condition may have at most {MOST_CHARACTERS} characters")));
    }
    let depths = text.chars().scan(0usize, |depth, character| {
        *depth = (*depth + usize::from(character == '(')).saturating_sub(usize::from(character == ')'));
        Some(*depth)
    });
    if depths.max() > Some(MOST_NESTING) {
        return Err(Error::input(format!("a condition may nest at most {MOST_NESTING} parentheses")));
    }
    preceded(multispace0, disjunction).parse(text).map_err(|error| {
        Error::input(format!("cannot read the condition from `{}`", &text[error.offset()..]))
            .help("compare with == != < <= > >= or `in [...]`, join with and, or, not, and put text in quotes")
    })
}

fn token<'a, T>(parser: impl Parser<&'a str, T, ContextError>) -> impl Parser<&'a str, T, ContextError> {
    terminated(parser, multispace0)
}

fn in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

fn keyword<'a>(word: &'static str) -> impl Parser<&'a str, &'a str, ContextError> {
    token(terminated(word, not(one_of(in_name))))
}

fn joined(parts: Vec<Expression>, join: fn(Vec<Expression>) -> Expression) -> Expression {
    <[Expression; 1]>::try_from(parts).map_or_else(join, |[only]| only)
}

fn disjunction(input: &mut &str) -> Parsed {
    let parts = separated(1.., conjunction, alt((keyword("or"), token("||")))).parse_next(input)?;
    Ok(joined(parts, Expression::Any))
}

fn conjunction(input: &mut &str) -> Parsed {
    let parts = separated(1.., negation, alt((keyword("and"), token("&&")))).parse_next(input)?;
    Ok(joined(parts, Expression::All))
}

fn negation(input: &mut &str) -> Parsed {
    let count: usize = repeat(0.., alt((keyword("not"), token("!")))).parse_next(input)?;
    let inner = comparison(input)?;
    Ok(if count % 2 == 1 { Expression::Not(inner.into()) } else { inner })
}

fn comparison(input: &mut &str) -> Parsed {
    use Comparison::*;
    let compare = |left: &Expression, how, right| Expression::Compare(left.clone().into(), how, Box::new(right));
    let mut left = sum(input)?;
    let list = delimited(token('['), separated(0.., literal, token(',')), (opt(token(',')), token(']')));
    let membership = (opt(keyword("not")), keyword("in"), list).verify(|_| left.is_operand());
    if let Some((negated, _, list)) = opt(membership).parse_next(input)? {
        let list: Vec<Value> = list;
        let each = |how| list.iter().map(|value| compare(&left, how, Expression::Literal(value.clone()))).collect();
        return Ok(if negated.is_some() { Expression::All(each(Unequal)) } else { Expression::Any(each(Equal)) });
    }
    let operator = token(alt((
        "==".value(Equal),
        "!=".value(Unequal),
        "<=".value(AtMost),
        ">=".value(AtLeast),
        "<".value(Less),
        ">".value(Greater),
    )));
    let has_plain_links = |chain: &Vec<(_, Expression)>| chain.iter().rev().skip(1).all(|(_, link)| link.is_operand());
    let chain: Vec<_> = repeat(0.., (operator, sum)).verify(has_plain_links).parse_next(input)?;
    if chain.is_empty() {
        return Ok(left);
    }
    let links = chain.into_iter().map(|(how, right)| compare(&std::mem::replace(&mut left, right.clone()), how, right));
    Ok(joined(links.collect(), Expression::All))
}

fn calculation(first: Expression, rest: Vec<(Arithmetic, Expression)>) -> Expression {
    if rest.is_empty() { first } else { Expression::Calculate(first.into(), rest) }
}

fn sum(input: &mut &str) -> Parsed {
    let operator = token(alt(('+'.value(Arithmetic::Add), '-'.value(Arithmetic::Subtract))));
    Ok(calculation(product(input)?, repeat(0.., (operator, product)).parse_next(input)?))
}

fn product(input: &mut &str) -> Parsed {
    use Arithmetic::*;
    let operator = token(alt(('*'.value(Multiply), '/'.value(Divide), '%'.value(Remainder))));
    Ok(calculation(power(input)?, repeat(0.., (operator, power)).parse_next(input)?))
}

/// A sign binds more loosely than a power, so `-2^2` is -4.
fn power(input: &mut &str) -> Parsed {
    let negative = opt(token('-')).parse_next(input)?.is_some();
    let base = atom(input)?;
    let exponent = opt((token(alt(("**", "^"))).value(Arithmetic::Power), atom)).parse_next(input)?;
    let raised = calculation(base, Vec::from_iter(exponent));
    Ok(if negative {
        calculation(Expression::Literal(Value::Int(0)), vec![(Arithmetic::Subtract, raised)])
    } else {
        raised
    })
}

fn atom(input: &mut &str) -> Parsed {
    let name = token(alt((quoted('`'), take_while(1.., in_name))));
    alt((
        delimited(token('('), disjunction, token(')')),
        literal.map(Expression::Literal),
        name.map(|name: &str| Expression::Factor(name.into(), 0)),
    ))
    .parse_next(input)
}

fn quoted<'a>(mark: char) -> impl Parser<&'a str, &'a str, ContextError> {
    delimited(mark, take_till(0.., mark), mark)
}

fn literal(input: &mut &str) -> Parsed<Value> {
    let number = terminated(winnow::ascii::float.verify(|real: &f64| real.is_finite()), not(one_of(in_name)));
    alt((
        token(number).map(Value::Float),
        token(alt((quoted('"'), quoted('\'')))).map(Value::from),
        alt((keyword("true"), keyword("True"))).value(Value::Bool(true)),
        alt((keyword("false"), keyword("False"))).value(Value::Bool(false)),
    ))
    .parse_next(input)
}
