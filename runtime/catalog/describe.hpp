// Asking a plugin about one block, or one file, short of planning it.
#pragma once

#include "catalog/block_context.hpp"

namespace heddle {

// With the ports that depend on the block. Null if it failed, which has been reported, or if a
// file that is only being listed turns out not to be a block.
std::shared_ptr<const Description> describe(const ResolvedType& type, const BlockSite& site,
                                            FileStore& files, Diagnostics& diagnostics);

// Says whether every setting is known and allowed, and none that is required is missing.
bool check_settings(const Description& description, const BlockSite& site,
                    Diagnostics& diagnostics);

// The import report. Throws.
Json import_file(const ResolvedType& type, const Json& options, FileStore& files);

// For a block that stands in no patch.
BlockSite loose_site(Json block);

}  // namespace heddle
