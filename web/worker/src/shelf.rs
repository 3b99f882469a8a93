//! Things that are loaded once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;

use futures::lock::Mutex;
use lectern::Result;

type Place<V> = Rc<Mutex<Option<Rc<V>>>>;

/// Requests that come during a load wait for it. A load that fails is tried again by the next.
pub struct Shelf<K, V>(RefCell<HashMap<K, Place<V>>>);

impl<K: Hash + Eq, V> Shelf<K, V> {
    pub fn new() -> Self {
        Self(RefCell::default())
    }

    pub async fn get(&self, key: K, load: impl Future<Output = Result<V>>) -> Result<Rc<V>> {
        let place = self.0.borrow_mut().entry(key).or_default().clone();
        let mut place = place.lock().await;
        match &*place {
            Some(value) => Ok(value.clone()),
            None => Ok(place.insert(Rc::new(load.await?)).clone()),
        }
    }

    /// Replaces or frees a thing.
    pub fn put(&self, key: K, value: Option<V>) {
        match value {
            Some(value) => {
                self.0.borrow_mut().insert(key, Rc::new(Mutex::new(Some(Rc::new(value)))))
            }
            None => self.0.borrow_mut().remove(&key),
        };
    }
}
