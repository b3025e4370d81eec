#pragma once

#include "formats/document/document.h"
#include "formats/foreign/diagnostics.h"
#include "formats/foreign/inputs.h"

namespace berth::compose {

/// Whether a parsed file is a Compose file.
[[nodiscard]] bool is_compose(const Document& document);

/// Replaces the document's roots with one deployment in Berth's own form for each service, and adds the secrets that
/// those read. Errors, and whatever cannot be carried over, go to `diagnostics`; nothing is thrown.
void rewrite_compose(Document& document, JobInputs& inputs, Diagnostics& diagnostics, SecretValues& secrets);

}  // namespace berth::compose
