//! The last text of each loaded layer that worked, so that a campaign plays with no other file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Campaign;
use crate::diagnostic::Result;

/// The text of each file, by its path within the layer's folder.
pub type Texts = BTreeMap<String, String>;

/// By the path that the set-up names.
pub type LayerCopies = BTreeMap<PathBuf, LayerCopy>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LayerCopy {
    pub files: Arc<Texts>,
    /// Whether it came in an export, so that its path is only a name and leads to no file.
    #[serde(default, rename = "detached", skip_serializing_if = "std::ops::Not::not")]
    pub is_detached: bool,
}

impl Campaign {
    pub fn layers(&self) -> &LayerCopies {
        &self.layers
    }

    /// Has the next save keep `files`. That is no step: `undo` takes back lines, and not what an editor did.
    pub fn keep_layer(&mut self, path: &Path, files: &Arc<Texts>) {
        if self.layers.get(path).is_none_or(|copy| copy.files != *files) {
            self.layers.insert(path.to_owned(), LayerCopy { files: files.clone(), is_detached: false });
        }
    }

    /// Only the copies in use are read, so that a layer costs nothing once it is unloaded.
    pub(super) fn read_layers<'paths>(&mut self, paths: impl IntoIterator<Item = &'paths PathBuf>) -> Result<()> {
        for path in paths {
            if let Some(copy) = self.store.layer(path)? {
                self.saved_layers.insert(path.clone(), copy.clone());
                self.layers.insert(path.clone(), copy);
            }
        }
        Ok(())
    }
}
