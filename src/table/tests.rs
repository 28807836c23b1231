//! Writing and reading back, and reading whatever a file may hold.

use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::space::Value;

fn read_bytes(bytes: impl AsRef<[u8]>) -> Result<Table> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    read(file.path())
}

fn values(table: &Table, name: &str) -> Vec<Value> {
    (0..table.rows).map(|row| table.column(name).unwrap().value(row)).collect()
}

#[test]
fn every_format_reads_back_what_it_wrote() {
    let texts = ["=1+1", "'=1+1", "@sum", "-", "it's, \"so\"", "two\nlines", "größe;\tx"].map(Value::from);
    let reals = [-2.5e-5, 0.1 + 0.2, 1.234, -1.0, 1e300, 7.0]
        .map(Value::Float)
        .into_iter()
        .chain([Value::Absent])
        .collect_vec();
    let long = (0..7).map(|step| Value::Int((1 << 60) + step)).collect_vec();
    let switches = (0..7).map(|step| Value::Bool(step % 2 == 0)).collect_vec();
    let (header, columns) = (["=text", "real", "long", "switch"], [&texts[..], &reals, &long, &switches]);
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.csv", "a.TSV", "a.xlsx", "a.parquet"] {
        let path = folder.path().join(name);
        let fill = |writer: &mut Writer<'_>| {
            (0..7).try_for_each(|row| writer.row(columns.map(|column| Cell::from(&column[row]))))
        };
        write_file(&path, &header, fill).unwrap();
        let table = read(&path).unwrap();
        header.iter().zip(columns).for_each(|(column, written)| assert_eq!(values(&table, column), written, "{name}"));
    }
    let text = std::fs::read_to_string(folder.path().join("a.csv")).unwrap();
    assert!(text.starts_with("'=text,real,long,switch\n'=1+1,-2.5e-5,"), "{text}");
}

#[test]
fn a_large_file_is_typed_from_its_last_row_too() {
    let note = |row: i64| if row > 60_000 { "\"a long note\nover two lines\"" } else { "a long note on one line" };
    let rows = (0..100_000).map(|row| format!("{},{row},{}\n", row % 3, note(row))).join("");
    let table = read_bytes(format!("depth,y,note\n{rows}auto,0.5,last\n")).unwrap();
    assert_eq!(table.rows, 100_001);
    assert_eq!(values(&table, "depth")[99_998..], [Value::Int(2), Value::Int(0), "auto".into()]);
    assert!(values(&table, "y")[..100_000].iter().cloned().eq((0..100_000).map(Value::Int)));
    assert!(matches!(table.columns[1].cells, Cells::Numbers { whole: false, .. }));
    let error = read_bytes(format!("depth,y,note\n{rows}1,2,3,4\n")).unwrap_err().to_string();
    assert!(error.contains("line 140001 has more cells"), "{error}");
}

#[test]
fn the_whole_file_says_what_a_mark_means() {
    for (text, expected) in [
        ("a,y\nx,1.234\nz,2.500\n", [1.234, 2.5]),
        ("a;y\nx;1,234\nz;2,500\n", [1.234, 2.5]),
        ("a;y\nx;1.234\nz;2.500\n", [1.234, 2.5]),
        ("a;y\n0,5;1.234\n0,7;987\n", [1234.0, 987.0]),
        ("a,y\n0.5,\"1,234\"\n0.7,987\n", [1234.0, 987.0]),
        ("a\ty\nx\t1,234\nz\t2,5\n", [1.234, 2.5]),
        ("y\n1,5\n2,25\n", [1.5, 2.25]),
        ("a,y\nx,12.5 mm\nz,3 mm\n", [12.5, 3.0]),
        ("Three word title\ny,a\n12.5 mm,1 s\n3 mm,2 s\n", [12.5, 3.0]),
        ("# a y\n1 2.5e0\n2 3.5e0\n", [2.5, 3.5]),
    ] {
        assert_eq!(values(&read_bytes(text).unwrap(), "y"), expected.map(Value::Float), "{text}");
    }
    for text in ["layers,y\n\"64,32\",0.5\n128,0.7\n", "layers\ty\n64,32\t0.5\n128\t0.7\n"] {
        assert_eq!(values(&read_bytes(text).unwrap(), "layers"), ["64,32".into(), Value::Int(128)], "{text}");
    }
}

#[test]
fn the_header_is_told_from_titles_units_and_failed_trials() {
    for (above, rows) in [
        ("Results, final\na,y\n", 2),
        ("a,y\nbar,MPa\n", 2),
        ("Trial 3, hall 2\na,y\n,[mm]\n", 2),
        ("# a,y\n", 2),
        ("a, \"y\"\n", 2),
        ("a,y\nx,failed\n", 3),
        ("a,y\n\n5,\n", 3),
    ] {
        let table = read_bytes(format!("{above}1,2\n3,4\n")).unwrap();
        assert_eq!((table.names().collect_vec(), table.rows), (vec!["a", "y"], rows), "{above}");
    }
}

#[test]
fn many_decimal_commas_read_as_few_do() {
    let numbers = (0..6000).map(|step| f64::from(step) / 8.0).collect_vec();
    let rows = numbers.iter().map(|number| format!("x;{number}\n").replace('.', ",")).join("");
    assert!(
        values(&read_bytes(format!("a;y\n{rows}")).unwrap(), "y").into_iter().eq(numbers.into_iter().map(Value::Float))
    );
}

#[test]
fn a_first_trial_that_failed_is_no_row_of_units_and_mean_is_a_level() {
    let table = read_bytes("pool,y\nmax,failed\nmax,1\nmin,2\nmean,3\n").unwrap();
    assert_eq!(values(&table, "pool"), ["max", "max", "min", "mean"].map(Value::from));
}

#[test]
fn last_rows_are_totals_only_where_they_cannot_be_trials() {
    for (last, rows) in [
        ("Total,,3\n", 2),
        ("mean,1,\nsum,2,\n", 4),
        ("mean,,1.5\nsum,,3\n", 2),
        ("mean,,1\nmean,,2\n", 4),
        ("total,1,1\ntotal,2,2\n", 4),
    ] {
        assert_eq!(read_bytes(format!("pool,size,y\nmax,1,1\nmax,2,\n{last}")).unwrap().rows, rows, "{last}");
    }
}

#[test]
fn brackets_are_a_minus_only_among_numbers() {
    let table = read_bytes("layers;y\n(64);(1,5)\n(64,32);2,25-\n(8);3\n").unwrap();
    assert_eq!(values(&table, "y"), [-1.5, -2.25, 3.0].map(Value::Float));
    assert_eq!(values(&table, "layers"), ["(64)", "(64,32)", "(8)"].map(Value::from));
    let mixed = read_bytes("layers,y\n(64),1\nauto,2\n8,3\n").unwrap();
    assert_eq!(values(&mixed, "layers"), ["(64)".into(), "auto".into(), Value::Int(8)]);
}

#[test]
fn levels_by_position_are_the_same_as_by_value() {
    let cells = |column: Column| format!("{:?}", column.cells);
    for levels in [["b", "unused", "a", "b"].map(Value::from), [2.5, 0.0, f64::NAN, 1.0].map(Value::Float)] {
        let codes = [2, 0, usize::MAX, 3, 2];
        let values = codes.map(|code| levels.get(code).cloned().unwrap_or(Value::Absent));
        assert_eq!(cells(Column::of_levels("x", &levels, codes)), cells(Column::of_values("x", values)));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, ..crate::testing::seeded() })]

    #[test]
    fn cells_are_split_as_a_full_parser_splits_them(
        rows in prop::collection::vec(prop::array::uniform2("[b-d]([b-d,\"\n-]{0,3}[b-d])?|[1-9][0-9]?[b-d]?"), 1..6),
        quotes_all: bool,
    ) {
        let style = if quotes_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
        let mut writer = csv::WriterBuilder::new().quote_style(style).from_writer(b"a,z,y\n".to_vec());
        rows.iter().for_each(|[a, z]| writer.write_record([a, z, "0.5"]).unwrap());
        let table = read_bytes(writer.into_inner().unwrap()).unwrap();
        let read = (0..table.rows).map(|row| [0, 1].map(|at| table.columns[at].value(row).to_string()));
        prop_assert_eq!(read.collect_vec(), rows);
    }

    #[test]
    fn real_numbers_are_written_as_they_are_displayed(digits in -99_999..99_999, power in -12..20) {
        let real: f64 = format!("{digits}e{power}").parse().unwrap();
        let mut text = Vec::new();
        write_csv(&mut text, &["y"], Formulas::AsTyped, |writer| writer.row([Cell::Float(real)])).unwrap();
        prop_assert_eq!(String::from_utf8(text).unwrap(), format!("y\n{}\n", Value::Float(real)));
    }

    #[test]
    fn any_text_gives_a_table_or_a_message(text in "(y|a|A|seed|seed1|seed2|total|é|[0-9]|1,234|[,;]|,|,|[\n\r\t\" .#=-]|\n|\n){0,60}") {
        let options = TableOptions { response: Some("y".into()), ..TableOptions::default() };
        match read_bytes(&text).and_then(|table| Results::of(table, &options)) {
            Ok(Results { observations, .. }) => prop_assert_eq!(observations.rows.len(), observations.metrics[0].len()),
            Err(error) => prop_assert_eq!(error.kind(), crate::ErrorKind::Input),
        }
    }
}
