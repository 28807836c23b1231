use super::*;
use crate::learners::tests::{numbers, texts};

const ROWS: usize = 120;

fn column(name: &str, cell: impl Fn(usize) -> f64) -> Column {
    numbers(name, (0..ROWS).map(cell))
}

fn whole(name: &str, cell: impl Fn(usize) -> usize) -> Column {
    column(name, |row| cell(row) as f64)
}

fn noise(row: usize) -> f64 {
    ((row * row) as f64).sin()
}

fn target(output: &Column) -> Target {
    Target::new(std::slice::from_ref(output), None).unwrap()
}

#[test]
fn identifiers_are_told_from_measures() {
    let shuffled = |row: usize| row * 37 % 127;
    for identifier in [
        whole("n", |row| row),
        whole("filtered", |row| row + row / 5),
        whole("backwards", |row| ROWS - row),
        whole("customer_id", shuffled),
        whole("CUSTOMERID", shuffled),
        whole("LoanNumber", shuffled),
        whole("Unnamed: 0", shuffled),
        whole("order_id", |row| shuffled(row.max(1))),
        column("id_cliente", |row| if row == 7 { f64::NAN } else { shuffled(row) as f64 }),
        texts("name", (0..ROWS).map(|row| format!("case {row}"))),
    ] {
        assert!(is_identifier(&identifier), "{}", identifier.name);
    }
    for measure in [
        whole("year", |row| 1900 + row),
        whole("paid", shuffled),
        whole("dose", |row| 5 * row),
        whole("store_id", |row| row % 9),
        column("price_index", noise),
    ] {
        assert!(!is_identifier(&measure), "{}", measure.name);
    }
    assert!(holds_codes(&whole("store_id", |row| row % 9)) && !holds_codes(&whole("acid", |row| row % 9)));
}

#[test]
fn subjects_are_found_by_their_name_or_by_owning_the_target() {
    let of_subject = target(&whole("y", |row| row / 4 % 2));
    let is_subject = |column: Column| subjects([&column].into_iter(), &of_subject).is_some();
    for name in ["patient", "Subject ID", "customerNo", "id"] {
        assert!(is_subject(whole(name, |row| row % 30)), "{name}");
    }
    assert!(is_subject(whole("device_id", |row| row / 4)) && !is_subject(whole("store_id", |row| row % 30)));
    assert!(!is_subject(whole("customer_age", |row| row / 4)) && !is_subject(whole("customer", |row| row % 3)));
    assert!(!is_subject(whole("patient", |row| row)));
    let nested = [whole("person_id", |row| row / 2), whole("household_id", |row| row / 6)];
    assert_eq!(subjects(nested.iter(), &of_subject).unwrap().name, "household_id");
}

#[test]
fn only_the_dates_of_the_rows_themselves_order_a_split() {
    let mixed = target(&whole("y", |row| row % 2));
    let shuffled = |name| column(name, noise);
    assert!(
        dates_the_rows(&shuffled("OrderDate"), true, &mixed) && dates_the_rows(&shuffled("timestamp"), false, &mixed)
    );
    assert!(!dates_the_rows(&shuffled("birth_date"), true, &mixed) && !dates_the_rows(&shuffled("day"), false, &mixed));
    let sorted = whole("when", |row| row / 2);
    assert!(dates_the_rows(&sorted, true, &mixed) && !dates_the_rows(&sorted, false, &mixed));
    let with_gaps = |step: usize| column("when", |row| if row % step == 1 { f64::NAN } else { row as f64 });
    assert!(dates_the_rows(&with_gaps(40), true, &mixed) && !dates_the_rows(&with_gaps(4), true, &mixed));
    assert_eq!(undated_first(&with_gaps(ROWS).cells).iter().position_min(), Some(1));
    assert!(!dates_the_rows(&sorted, true, &target(&whole("y", |row| row / 60))));
}

#[test]
fn a_column_that_tells_the_target_restates_it_if_it_is_recoded_or_named_after_it() {
    let found = |column: Column, output: &Column| giveaway(&column, std::slice::from_ref(output), &target(output));
    let (restates, tells) = (Some(Giveaway::Restates), Some(Giveaway::Tells));
    let has_churned = |row: usize| noise(row) > 0.5;
    let churned = texts("churned", (0..ROWS).map(has_churned));
    assert_eq!(found(whole("active", |row| usize::from(!has_churned(row))), &churned), restates);
    assert_eq!(
        found(column("churn_day", |row| if has_churned(row) { row as f64 } else { f64::NAN }), &churned),
        restates
    );
    assert_eq!(found(column("usage", noise), &churned), tells);
    assert_eq!(found(column("churn_risk", |row| if row == 100 { 0.0 } else { noise(row).abs() }), &churned), None);

    let price = column("price", |row| 10.0 + noise(row));
    assert_eq!(found(column("amount", |row| 10.0 + noise(row)), &price), restates);
    assert_eq!(found(column("log_price", |row| (10.0 + noise(row)).ln()), &price), restates);
    assert_eq!(found(column("discount", |row| -noise(row)), &price), tells);
    assert_eq!(found(column("list_price", |row| noise(row) + noise(row + 1) / 10.0), &price), None);
}

#[test]
fn copies_are_told_from_rows_that_are_equal_by_chance() {
    let found = |features: &[Column], output: Column| {
        copies(features, std::slice::from_ref(&output), &target(&output)).into_iter().sorted().collect_vec()
    };
    let doubled = [1, 2, 3].map(|shift| column("x", |row| noise(row % 118 + shift)));
    assert_eq!(found(&doubled, whole("y", |row| row % 2)), [[0, 118], [1, 119]]);
    assert!(found(&doubled, whole("y", |row| row / 60)).is_empty());
    let crossed = [whole("a", |row| row % 3), whole("b", |row| row % 4), whole("c", |row| row % 5)];
    assert!(found(&crossed, whole("y", |row| row % 2)).is_empty());
}
