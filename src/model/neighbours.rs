//! The nearest neighbours of a text, by the cosine between TF-IDF vectors. Nothing is learnt.

use crate::data::terms::Bag;

/// Labelled texts, to be searched.
pub struct Neighbours {
    bags: Vec<Bag>,
    terms: usize,
    /// For each term, the texts that have it and its weight there. Without it, every text is compared.
    index: Option<Vec<Vec<(u32, f32)>>>,
}

impl Neighbours {
    /// `terms` is the number of terms that the bags draw on.
    pub fn new(bags: Vec<Bag>, terms: usize, indexed: bool) -> Self {
        let index = indexed.then(|| {
            let mut index = vec![Vec::new(); terms];
            for (text, bag) in (0..).zip(&bags) {
                bag.entries().for_each(|(term, value)| index[term].push((text, value)));
            }
            index
        });
        Self { bags, terms, index }
    }

    /// The cosine between a text and each stored one. Bags have length 1, so that is their dot product.
    fn cosines(&self, bag: &Bag) -> Vec<f32> {
        let Some(index) = &self.index else {
            let mut dense = vec![0.0; self.terms];
            bag.entries().for_each(|(term, value)| dense[term] = value);
            let dot = |other: &Bag| other.entries().map(|(term, value)| dense[term] * value).sum();
            return self.bags.iter().map(dot).collect();
        };
        let mut cosines = vec![0.0; self.bags.len()];
        for (term, value) in bag.entries() {
            index[term].iter().for_each(|&(text, other)| cosines[text as usize] += value * other);
        }
        cosines
    }

    /// The `count` nearest texts and their cosines, nearest first. There must be that many.
    pub fn nearest(&self, bag: &Bag, count: usize) -> Vec<(usize, f32)> {
        let mut nearest: Vec<(usize, f32)> = Vec::with_capacity(count + 1);
        for (text, cosine) in self.cosines(bag).into_iter().enumerate() {
            if nearest.len() < count || cosine > nearest[count - 1].1 {
                nearest.insert(nearest.partition_point(|near| near.1 >= cosine), (text, cosine));
                nearest.truncate(count);
            }
        }
        nearest
    }
}
