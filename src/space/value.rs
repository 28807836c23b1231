//! The value of one factor.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize};

/// The value of a factor. Numbers are equal by size, so `16` and `16.0` name the same trial.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum Value {
    /// The factor is inactive, because its `when` is false.
    #[schemars(skip)]
    Absent,
    /// A switch.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A finite real number.
    Float(f64),
    /// A name.
    Text(Arc<str>),
}

impl Value {
    /// The value as a real number, if it is a number.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(whole) => Some(whole as f64),
            Self::Float(real) => Some(real),
            _ => None,
        }
    }

    /// The value as a whole number, if it is one.
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Self::Int(whole) => Some(whole),
            Self::Float(real) if real == (real as i64) as f64 && real.abs() < 2f64.powi(63) => Some(real as i64),
            _ => None,
        }
    }

    /// The value as a name, if it is one.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The value as a switch, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        match *self {
            Self::Bool(switch) => Some(switch),
            _ => None,
        }
    }

    /// Whether the factor is inactive.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    fn rank_of_type(&self) -> u8 {
        match self {
            Self::Absent => 0,
            Self::Bool(_) => 1,
            Self::Int(_) | Self::Float(_) => 2,
            Self::Text(_) => 3,
        }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            // Adding zero turns -0.0 into 0.0.
            (Self::Float(a), Self::Float(b)) => (a + 0.0).total_cmp(&(b + 0.0)),
            _ => match (self.as_f64(), other.as_f64()) {
                // Whole numbers past 2⁵³ need the second comparison.
                (Some(a), Some(b)) => (a + 0.0).total_cmp(&(b + 0.0)).then_with(|| self.as_i64().cmp(&other.as_i64())),
                _ => self.rank_of_type().cmp(&other.rank_of_type()),
            },
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match (self, self.as_i64()) {
            (_, Some(whole)) => whole.hash(state),
            (Self::Float(real), _) => real.to_bits().hash(state),
            (Self::Text(text), _) => text.hash(state),
            _ => self.as_bool().hash(state),
        }
    }
}

/// The shortest text that reads back as the same value; an absent one is empty.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => Ok(()),
            Self::Bool(switch) => switch.fmt(f),
            Self::Int(whole) => whole.fmt(f),
            Self::Float(real) => f.pad(&format!("{real:?}")),
            Self::Text(text) => f.pad(text),
        }
    }
}

impl From<bool> for Value {
    fn from(switch: bool) -> Self {
        Self::Bool(switch)
    }
}

impl From<i64> for Value {
    fn from(whole: i64) -> Self {
        Self::Int(whole)
    }
}

impl From<f64> for Value {
    fn from(real: f64) -> Self {
        Self::Float(real)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

// Written out because a derived untagged enum buffers each value and cannot say what it expected.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl Visitor<'_> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a finite number, text in quotes, true or false")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Absent)
    }

    fn visit_bool<E>(self, switch: bool) -> Result<Value, E> {
        Ok(switch.into())
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Value, E> {
        Ok(whole.into())
    }

    fn visit_u64<E>(self, whole: u64) -> Result<Value, E> {
        Ok(i64::try_from(whole).map_or(Value::Float(whole as f64), Value::Int))
    }

    fn visit_f64<E: de::Error>(self, real: f64) -> Result<Value, E> {
        if real.is_finite() { Ok(real.into()) } else { Err(E::invalid_value(de::Unexpected::Float(real), &self)) }
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }
}

#[cfg(test)]
mod tests {
    use std::hash::BuildHasher;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn numbers_are_equal_by_size() {
        let hash = |value: &Value| rustc_hash::FxBuildHasher.hash_one(value);
        for (a, b) in [(Value::Int(16), Value::Float(16.0)), (Value::Float(-0.0), Value::Int(0))] {
            assert_eq!(a, b);
            assert_eq!(hash(&a), hash(&b));
        }
        assert_ne!(Value::Int(16), Value::from("16"));
        assert_ne!(Value::Int((1 << 53) + 1), Value::Float(2f64.powi(53)));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn reals_survive_text_and_json(real in prop::num::f64::NORMAL) {
            let value = Value::Float(real);
            prop_assert_eq!(value.to_string().parse::<f64>().unwrap(), real);
            let stored: Value = serde_json::from_str(&serde_json::to_string(&value).unwrap()).unwrap();
            prop_assert!(matches!(stored, Value::Float(read) if read == real));
        }
    }
}
