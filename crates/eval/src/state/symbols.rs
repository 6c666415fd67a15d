//! Records for editors where variables are read and written, and with what values.

use cmakelint_model::{Access, Item, Origin, Site, Store, Value};

use crate::machine::Machine;

/// How often one site is recorded.
const MAX_RECORDS: u8 = 8;
/// How many items from each end of a long list are recorded.
const KEPT_ITEMS: usize = 32;

impl Machine<'_> {
    /// Notes for editors that an argument names a variable that is read.
    #[inline]
    pub fn note_read(&mut self, name: Item, value: &Value) {
        if self.symbols.is_some() {
            self.record(name, None, value, false);
        }
    }

    #[cold]
    pub fn record(&mut self, name: Item, site: Option<Site>, value: &Value, written: bool) {
        let Some(site) = site.or_else(|| self.store.last_step(name.origin).map(|step| step.site))
        else {
            return;
        };
        let count = self.recorded.entry((site, name.text)).or_default();
        if *count < MAX_RECORDS {
            *count += 1;
            let access = Access {
                name: name.text,
                site,
                origin: name.origin,
                when: self.now,
                value: abridged(self.store, value),
            };
            if let Some(symbols) = &mut self.symbols {
                if written { symbols.writes.push(access) } else { symbols.reads.push(access) }
            }
        }
    }
}

/// Each append to a long list would otherwise keep a copy of it.
fn abridged(store: &Store, value: &Value) -> Value {
    let items = value.items();
    if items.len() <= 2 * KEPT_ITEMS + 1 {
        return value.clone();
    }
    let (first, last) = (&items[..KEPT_ITEMS], &items[items.len() - KEPT_ITEMS..]);
    Value::new(value.defined, [first, &[Item::new(store.text("…"), Origin::NONE)], last].concat())
}
