//! Parquet, column by column.

use bytes::Bytes;
use itertools::Itertools;
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type, Int64Type, Int96Type,
};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::space::Value;
use crate::table::column::Gathered;
use crate::table::{Column, Table};

const BATCH: usize = 1 << 14;

pub(super) fn read(bytes: Vec<u8>, notes: &mut Vec<String>) -> Result<Table> {
    let damaged = |cause: ParquetError| Error::input(cause.to_string());
    let file = &SerializedFileReader::new(Bytes::from(bytes)).map_err(damaged)?;
    let schema = file.metadata().file_metadata().schema_descr();
    let (flat, nested): (Vec<_>, Vec<_>) =
        schema.columns().iter().enumerate().partition(|(_, about)| about.max_rep_level() <= 1);
    notes.extend(
        nested
            .iter()
            .map(|(_, about)| format!("Left out column `{}`, which holds lists of lists.", about.path().string())),
    );
    let columns = flat.into_par_iter().map(|(at, about)| Source { file, at, about }.column());
    Table::new(columns.collect::<Result<_, _>>().map_err(damaged)?)
}

struct Source<'a> {
    file: &'a SerializedFileReader<Bytes>,
    at: usize,
    about: &'a ColumnDescPtr,
}

impl Source<'_> {
    fn column(&self) -> Result<Column, ParquetError> {
        let is_decimal = self.about.converted_type() == ConvertedType::DECIMAL;
        let scaled = |whole: f64| Value::Float(whole / 10f64.powi(self.about.type_scale()));
        let whole = |whole: i64| if is_decimal { scaled(whole as f64) } else { Value::Int(whole) };
        let bytes = |bytes: &[u8]| match bytes.split_first() {
            Some((first, rest)) if is_decimal => {
                let start = i128::from(*first as i8);
                scaled(rest.iter().fold(start, |sum, byte| sum.wrapping_shl(8) | i128::from(*byte)) as f64)
            }
            Some(_) => String::from_utf8_lossy(bytes).as_ref().into(),
            None => Value::Absent,
        };
        match self.about.physical_type() {
            Physical::BOOLEAN => self.collect::<BoolType>(|switch| Value::Bool(*switch)),
            Physical::INT32 if self.about.converted_type() == ConvertedType::UINT_32 => {
                self.collect::<Int32Type>(|number| whole(i64::from(*number as u32)))
            }
            Physical::INT32 => self.collect::<Int32Type>(|number| whole(i64::from(*number))),
            Physical::INT64 => self.collect::<Int64Type>(|number| whole(*number)),
            Physical::INT96 => self.collect::<Int96Type>(|time| Value::Int(time.to_millis())),
            // By way of its shortest text, the 32-bit 0.1 stays 0.1.
            Physical::FLOAT => self.collect::<FloatType>(|real| {
                Value::Float(zmij::Buffer::new().format(*real).parse().unwrap_or(f64::NAN))
            }),
            Physical::DOUBLE => self.collect::<DoubleType>(|real| Value::Float(*real)),
            Physical::BYTE_ARRAY => self.collect::<ByteArrayType>(|array| bytes(array.data())),
            Physical::FIXED_LEN_BYTE_ARRAY if self.about.logical_type_ref() == Some(&LogicalType::Float16) => {
                self.collect::<FixedLenByteArrayType>(|array| {
                    match Field::convert_byte_array(self.about, array.clone().into()) {
                        Ok(Field::Float16(real)) => Value::Float(real.to_f64()),
                        _ => Value::Absent,
                    }
                })
            }
            Physical::FIXED_LEN_BYTE_ARRAY => self.collect::<FixedLenByteArrayType>(|array| bytes(array.data())),
        }
    }

    fn collect<T: DataType>(&self, convert: impl Fn(&T::T) -> Value) -> Result<Column, ParquetError> {
        let mut cells = Gathered::default();
        let (mut values, mut depths, mut repeats) = (Vec::new(), Vec::new(), Vec::new());
        for group in 0..self.file.num_row_groups() {
            let mut reader = get_typed_column_reader::<T>(self.file.get_row_group(group)?.get_column_reader(self.at)?);
            while reader.read_records(BATCH, Some(&mut depths), Some(&mut repeats), &mut values)?.0 > 0 {
                // A column that has no empty cells stores no depths, and one that has no lists stores no repeats.
                depths.resize(depths.len().max(values.len()), 0);
                let (full_depth, mut present) = (self.about.max_def_level(), values.drain(..));
                let mut items = depths.drain(..).map(|depth| {
                    let value = if depth == full_depth { present.next() } else { None };
                    value.map_or(Value::Absent, |value| convert(&value))
                });
                if repeats.is_empty() {
                    items.by_ref().for_each(|item| cells.push(item));
                }
                for list in repeats.chunk_by(|_, next| *next > 0) {
                    cells.push(match list.len() {
                        1 => items.next().unwrap_or(Value::Absent),
                        length => items.by_ref().take(length).join(", ").as_str().into(),
                    });
                }
                repeats.clear();
            }
        }
        let name = self.about.path().string().trim_end_matches(".list.element").to_string();
        Ok(Column { name, cells: cells.finish() })
    }
}
