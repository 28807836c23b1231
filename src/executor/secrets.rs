//! Keeps the secrets of the environment out of logs and journals, which get shared.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::Itertools;
use memchr::memmem;

/// A variable holds a secret if a word of its name ends so, as in `HF_TOKEN` and `PGPASSWORD`.
const ENDINGS: [&str; 6] = ["CREDENTIALS", "KEY", "PASSWD", "PASSWORD", "SECRET", "TOKEN"];
/// A shorter value would too often be part of other text.
const SHORTEST: usize = 8;
const MASK: &str = "***";

/// Longest first, as one may hold another.
static SECRETS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let secrets = std::env::vars_os().filter_map(|(name, value)| secret(name.to_str()?, value.to_str()?));
    secrets.sorted_by_key(|secret| std::cmp::Reverse(secret.len())).collect()
});

/// The value of a variable that is named as a secret, unless that is a path, or else the password in a URL.
fn secret(name: &str, value: &str) -> Option<String> {
    let is_named = name.to_uppercase().split('_').any(|word| ENDINGS.iter().any(|ending| word.ends_with(ending)));
    let password = || Some(value.split_once("://")?.1.rsplit_once('@')?.0.split_once(':')?.1);
    let secret = if is_named && !std::path::Path::new(value).exists() { value } else { password()? };
    Some(secret.trim().to_owned()).filter(|secret| secret.len() >= SHORTEST)
}

pub fn masked(text: &str) -> String {
    SECRETS.iter().fold(text.into(), |text, secret| text.replace(secret, MASK))
}

/// Masks a stream, whose pieces may end in the middle of a secret.
pub struct Mask {
    secrets: &'static [String],
    /// The end of the stream so far, if a secret starts so.
    held: Vec<u8>,
}

impl Default for Mask {
    fn default() -> Self {
        Self { secrets: &SECRETS, held: Vec::new() }
    }
}

impl Mask {
    pub fn feed<'a>(&mut self, piece: &'a [u8]) -> Cow<'a, [u8]> {
        if self.secrets.is_empty() {
            return piece.into();
        }
        let mut bytes = [&self.held, piece].concat();
        for secret in self.secrets {
            for at in memmem::find_iter(&bytes, secret).collect_vec().into_iter().rev() {
                bytes.splice(at..at + secret.len(), MASK.bytes());
            }
        }
        let starts = self.secrets.iter().flat_map(|secret| (1..secret.len()).map(|end| &secret.as_bytes()[..end]));
        let held = starts.filter(|start| bytes.ends_with(start)).map(<[u8]>::len).max().unwrap_or(0);
        self.held = bytes.split_off(bytes.len() - held);
        bytes.into()
    }

    /// What was held back, at the end of the stream.
    pub fn finish(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_known_by_their_variable_or_their_place_in_a_url() {
        for (name, value, expected) in [
            ("WANDB_API_KEY", "0123456789", Some("0123456789")),
            ("PGPASSWORD", "open sesame", Some("open sesame")),
            ("DATABASE_URL", "postgres://me:open:sesame@db/x", Some("open:sesame")),
            ("TOKENIZERS_PARALLELISM", "0123456789", None),
            ("USE_TOKEN", "true", None),
            ("KEY_FOLDER", env!("CARGO_MANIFEST_DIR"), None),
        ] {
            assert_eq!(secret(name, value).as_deref(), expected, "{name}");
        }
    }

    #[test]
    fn a_stream_is_masked_wherever_it_is_cut() {
        let (text, secrets) = (b"a s3cr3t-s3cr3t-key, s3cr3t-key s3c", vec!["s3cr3t-key".to_owned()].leak());
        for size in 1..=text.len() {
            let mut mask = Mask { secrets, held: Vec::new() };
            let fed = text.chunks(size).map(|piece| mask.feed(piece).into_owned()).concat();
            assert_eq!([fed, mask.finish()].concat(), b"a s3cr3t-***, *** s3c");
        }
    }
}
