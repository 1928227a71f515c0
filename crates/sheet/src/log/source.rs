//! Where a log has a feature's values.

use tutela_core::task::FeatureValue;

use crate::parser::Parser;
use crate::spelling::array;
use crate::{Error, Note, Problem, Row};

/// A source for each of a role's features, and what was assumed to find them.
pub(super) struct Sources {
    pub sources: Vec<Source>,
    pub notes: Vec<Note>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Source {
    /// The cell of a column.
    Cell(usize),
    /// One number of the array in a column.
    Item { column: usize, index: usize },
    /// A column for each value of a scan or a vector.
    Run(Vec<usize>),
    /// No column: the feature has its `before` value.
    Before,
}

impl Source {
    pub fn columns(&self) -> &[usize] {
        match self {
            Self::Cell(column) | Self::Item { column, .. } => std::slice::from_ref(column),
            Self::Run(columns) => columns,
            Self::Before => &[],
        }
    }

    pub fn read(&self, row: Row<'_>, parser: &Parser<'_>) -> Result<FeatureValue, Error> {
        let kind = &parser.feature.kind;
        match self {
            Self::Cell(column) => parser.cell(row.cell(*column)),
            Self::Item { column, .. } if row.cell(*column).is_missing() => {
                parser.cell(row.cell(*column))
            }
            Self::Item { column, index } => {
                let cell = row.cell(*column);
                let numbers = array::parse(cell.text()).map_err(|problem| cell.error(problem))?;
                let short = || Problem::BadArray(format!("the array has no value [{index}]"));
                Ok(kind.bounded(*numbers.get(*index).ok_or_else(|| cell.error(short()))?).into())
            }
            Self::Run(columns) => {
                let number = |&column: &usize| Ok(row.cell(column).number()?.unwrap_or(f64::NAN));
                let numbers: Vec<_> = columns.iter().map(number).collect::<Result<_, Error>>()?;
                let array = kind.array(&numbers).map_err(Problem::BadArray);
                array.map_err(|problem| row.cell(columns[0]).error(problem))
            }
            Self::Before => Ok(parser.before()),
        }
    }
}
