//! What a column's name says of its content.

/// Words that make a column's values names of things.
const KEYS: &str = "id uid uuid guid key rowid";
/// Words that may do so, as in `order_no`.
const LABELS: &str = "index no nr number code name";
const SUBJECTS: &str = "account animal client cust customer employee household individual member participant patient \
                        person respondent speaker student subj subject user";
const CALENDAR: &str = "date datetime timestamp";
/// What may stand in the name of the date of a row, as in `order_date`, `created_at` or `month`.
const EVENTS: &str = "at created day event invoice month observation of order period purchase quarter sale \
                      transaction visit week";

/// The words of a name, in lower case.
pub struct Name(Vec<String>);

impl Name {
    /// `customer_id`, `Customer ID`, `customerId` and `CUSTOMERID` have the same words.
    pub fn new(name: &str) -> Self {
        let letters: Vec<char> = name.chars().collect();
        let parts = letters.split(|letter| !letter.is_alphanumeric());
        let words = parts.flat_map(|part| part.chunk_by(|a, b| !(a.is_lowercase() && b.is_uppercase())));
        let words = words.map(|word| String::from_iter(word).to_lowercase());
        let unjoined = |word: String| match word.strip_suffix("id") {
            Some(subject) if is_among(SUBJECTS, subject) => vec![subject.into(), "id".into()],
            _ => vec![word],
        };
        Self(words.flat_map(unjoined).collect())
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    fn ends_in(&self, words: &str) -> bool {
        self.0.last().is_some_and(|word| is_among(words, word))
    }

    /// As `store_id`: its values name things, and measure nothing.
    pub fn is_key(&self) -> bool {
        self.words().next() == Some("id") || self.ends_in(KEYS)
    }

    /// As `order_no`: a key, if its values are distinct.
    pub fn may_be_key(&self) -> bool {
        let is_unnamed = self.words().next().is_none_or(|word| word == "unnamed");
        is_unnamed || self.is_key() || self.ends_in(LABELS)
    }

    /// As `patient`, `customer_no` or just `id`.
    pub fn is_subject(&self) -> bool {
        let is_own = |word| word == "id" || is_among(SUBJECTS, word);
        let fits = |word| is_own(word) || is_among(KEYS, word) || is_among(LABELS, word);
        self.words().any(is_own) && self.words().all(fits)
    }

    /// As `date` or `timestamp`, which hold times even if they are numbers.
    pub fn is_calendar(&self) -> bool {
        self.is_event() && self.ends_in(CALENDAR)
    }

    /// As `order_date`, unlike `birth_date`: if it holds dates, they are those of the rows themselves.
    pub fn is_event(&self) -> bool {
        self.words().all(|word| is_among(CALENDAR, word) || is_among(EVENTS, word))
    }

    /// As `churn_date` and `churned`.
    pub fn shares_a_stem(&self, other: &Self) -> bool {
        const SHORTEST_STEM: usize = 4;
        let grows_into = |stem: &str, word: &str| stem == word || stem.len() >= SHORTEST_STEM && word.starts_with(stem);
        self.words().any(|own| other.words().any(|word| grows_into(own, word) || grows_into(word, own)))
    }
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
