//! What every learner that generalises from lessons takes and gives.

use smallvec::SmallVec;

/// One row's numbers, on the stack unless the row is very wide.
pub(crate) type Row = SmallVec<[f64; 64]>;

/// A share of the belief for each class or action.
pub(crate) type Support = SmallVec<[f32; 8]>;

/// Rows of finite numbers, each labelled with a class.
#[derive(Clone, Debug)]
pub struct Examples {
    width: usize,
    class_count: usize,
    values: Vec<f64>,
    classes: Vec<usize>,
    /// How many of the columns are [details](crate::Column::Detail).
    pub(crate) details: usize,
}

impl Examples {
    /// No rows yet, of `width` numbers each, with classes in `0..class_count`.
    pub fn new(width: usize, class_count: usize) -> Self {
        Self { width, class_count, values: Vec::new(), classes: Vec::new(), details: 0 }
    }

    /// Adds a row.
    pub fn push(&mut self, row: &[f64], class: usize) {
        assert!(row.len() == self.width && class < self.class_count);
        self.values.extend_from_slice(row);
        self.classes.push(class);
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn class_count(&self) -> usize {
        self.class_count
    }

    pub(crate) fn classes(&self) -> &[usize] {
        &self.classes
    }

    pub(crate) fn len(&self) -> usize {
        self.classes.len()
    }

    pub(crate) fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.width..][..self.width]
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.len()).map(|index| self.row(index))
    }

    /// The rows with these indices.
    pub(crate) fn only(&self, indices: &[usize]) -> Self {
        let mut some = Self::new(self.width, self.class_count);
        some.details = self.details;
        indices.iter().for_each(|&index| some.push(self.row(index), self.classes[index]));
        some
    }

    /// The indices of the rows, class by class.
    pub(crate) fn by_class(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.class_count];
        for (index, &class) in self.classes.iter().enumerate() {
            members[class].push(index);
        }
        members
    }
}

/// What a classifier makes of one row.
#[derive(Clone, Debug, PartialEq)]
pub struct Opinion {
    /// Each class's share of the belief. The shares sum to 1.
    pub support: Support,
    /// The row is far from everything taught, so `support` is only a guess.
    pub novel: bool,
    /// The support needed to act, from a learner that works out its own.
    pub threshold: Option<f32>,
}

/// A fitted learner. The order of the examples' rows and columns never changes its opinions.
pub trait Classifier: Send + Sync {
    /// Judges a row of finite numbers.
    fn opinion(&self, row: &[f64]) -> Opinion;

    /// Up to `limit` examples, by the order they were pushed in, that most shaped the opinion.
    fn behind(&self, row: &[f64], limit: usize) -> Vec<usize>;

    /// Does now any fitting that was put off, so that later opinions are quick.
    fn prepare(&self) {}
}
