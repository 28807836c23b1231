//! Even selections from a list that is too long to fit or to draw in full.

/// Up to `most` indices below `count`, evenly spaced from the first to the last.
pub fn evenly_picked(count: usize, most: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    let picked = count.min(most);
    (0..picked).map(move |step| step * (count - 1) / (picked - 1).max(1))
}

/// The items at those indices.
pub fn thinned<T>(items: impl ExactSizeIterator<Item = T>, most: usize) -> impl Iterator<Item = T> {
    let mut picks = evenly_picked(items.len(), most).peekable();
    items.enumerate().filter_map(move |(index, item)| picks.next_if_eq(&index).map(|_| item))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn keeps_both_ends_and_even_gaps() {
        assert_eq!(thinned("abcdefg".bytes(), 3).collect_vec(), b"adg");
        for (count, most) in itertools::iproduct!(0..30, 0..12) {
            let picks = thinned(0..count, most).collect_vec();
            assert_eq!(picks.len(), count.min(most));
            if let Some((least, most)) = picks.iter().tuple_windows().map(|(a, b)| b - a).minmax().into_option() {
                assert_eq!((picks[0], picks[picks.len() - 1]), (0, count - 1));
                assert!(most - least <= 1, "{picks:?}");
            }
        }
    }
}
