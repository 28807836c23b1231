//! Parquet states each column's type before any row, so rows wait in a temporary file until all are known.

use std::fs::File;
use std::io::{self, Seek};
use std::sync::Arc;

use csv::StringRecord;
use itertools::Itertools;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use super::Cell;

const ROWS_PER_GROUP: usize = 1 << 16;

pub(super) struct Spool {
    rows: csv::Writer<File>,
    /// Each column's name, and its type once a cell has shown it.
    columns: Vec<(String, Option<Physical>)>,
}

impl Spool {
    pub fn new(header: &[impl AsRef<str>]) -> io::Result<Self> {
        let columns = header.iter().map(|name| (name.as_ref().to_string(), None)).collect();
        Ok(Self { rows: csv::Writer::from_writer(tempfile::tempfile()?), columns })
    }

    pub fn row<'c>(&mut self, cells: impl Iterator<Item = Cell<'c>>) -> io::Result<()> {
        for ((_, known), cell) in self.columns.iter_mut().zip(cells) {
            let (text, physical) = match cell {
                Cell::Empty => (String::new(), None),
                Cell::Bool(switch) => (switch.to_string(), Some(Physical::BOOLEAN)),
                Cell::Int(whole) => (whole.to_string(), Some(Physical::INT64)),
                Cell::Float(real) | Cell::Spelled(real, _) => (format!("{real:?}"), Some(Physical::DOUBLE)),
                Cell::Text(text) => (text.to_string(), Some(Physical::BYTE_ARRAY)),
            };
            *known = known.iter().copied().chain(physical).reduce(holding_both);
            self.rows.write_field(text)?;
        }
        Ok(self.rows.write_record(None::<&str>)?)
    }

    pub fn save(self, file: &mut File) -> io::Result<()> {
        let mut spooled = self.rows.into_inner().map_err(csv::IntoInnerError::into_error)?;
        spooled.rewind()?;
        let typed = self.columns.iter().map(|(name, known)| (name.as_str(), known.unwrap_or(Physical::DOUBLE)));
        let columns = typed.collect_vec();
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let mut writer = SerializedFileWriter::new(file, Arc::new(schema(&columns)?), Arc::new(properties))?;
        let records = csv::ReaderBuilder::new().has_headers(false).from_reader(spooled).into_records();
        for records in &records.chunks(ROWS_PER_GROUP) {
            let records: Vec<StringRecord> = records.try_collect()?;
            let mut group = writer.next_row_group()?;
            for (at, (_, physical)) in columns.iter().enumerate() {
                let Some(column) = group.next_column()? else { break };
                let texts = records.iter().map(|record| &record[at]);
                match physical {
                    Physical::BOOLEAN => write::<BoolType>(column, texts, |text| text.parse().ok()),
                    Physical::INT64 => write::<Int64Type>(column, texts, |text| text.parse().ok()),
                    Physical::DOUBLE => write::<DoubleType>(column, texts, |text| text.parse().ok()),
                    _ => write::<ByteArrayType>(column, texts, |text| (!text.is_empty()).then(|| text.into())),
                }?;
            }
            group.close()?;
        }
        writer.close()?;
        Ok(())
    }
}

fn holding_both(first: Physical, second: Physical) -> Physical {
    match (first, second) {
        _ if first == second => first,
        (Physical::INT64, Physical::DOUBLE) | (Physical::DOUBLE, Physical::INT64) => Physical::DOUBLE,
        _ => Physical::BYTE_ARRAY,
    }
}

fn schema(columns: &[(&str, Physical)]) -> Result<Type> {
    let fields = columns.iter().map(|&(name, physical)| {
        let logical = (physical == Physical::BYTE_ARRAY).then_some(LogicalType::String);
        let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
        field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
    });
    Type::group_type_builder("table").with_fields(fields.try_collect()?).build()
}

fn write<'t, T: DataType>(
    mut column: SerializedColumnWriter<'_>,
    texts: impl Iterator<Item = &'t str>,
    parse: impl Fn(&str) -> Option<T::T>,
) -> Result<()> {
    let cells = texts.map(parse).collect_vec();
    let present = cells.iter().map(|cell| i16::from(cell.is_some())).collect_vec();
    column.typed::<T>().write_batch(&cells.into_iter().flatten().collect_vec(), Some(&present), None)?;
    column.close()
}
