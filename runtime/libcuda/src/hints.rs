//! The attributes of streams and kernel nodes that shape speed alone. They are kept for whoever
//! reads them back, and change nothing.

use std::collections::BTreeMap;

use crate::prelude::*;

#[derive(Clone, Default)]
pub struct Hints(BTreeMap<CUlaunchAttributeID, Plain<CUlaunchAttributeValue>>);

impl Hints {
    pub fn get(&self, id: CUlaunchAttributeID) -> CUlaunchAttributeValue {
        let mut usual = CUlaunchAttributeValue::default();
        if id == CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY {
            usual.syncPolicy = CU_SYNC_POLICY_AUTO;
        }
        self.0.get(&id).map_or(usual, |value| value.0)
    }

    pub fn set(&mut self, id: CUlaunchAttributeID, value: CUlaunchAttributeValue) {
        self.0.insert(id, Plain(value));
    }

    pub fn priority(&self) -> i32 {
        // SAFETY: a plain number.
        unsafe { self.get(CU_LAUNCH_ATTRIBUTE_PRIORITY).priority }
    }

    pub fn set_priority(&mut self, priority: i32) {
        let mut value = CUlaunchAttributeValue::default();
        value.priority = priority;
        self.set(CU_LAUNCH_ATTRIBUTE_PRIORITY, value);
    }
}
