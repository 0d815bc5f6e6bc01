// The folder that a run leaves behind.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "reports/comparison.h"
#include "reports/results.h"

namespace opconform::reports {

// Names a finding's files and its anchor in the report. Different keys have different stems.
std::string FindingStem(const FindingKey& key);

// Throws ResultsError if a report in the folder would overwrite a file that opconform did not write.
void RequireOnlyOurFiles(const std::filesystem::path& dir);

// Whether a report in the folder would replace or remove the file.
bool WouldReplace(const std::filesystem::path& dir, const std::filesystem::path& file);

// Takes the verdict from a report in the folder, if there is one, so that it cannot pass for that of a run which then
// fails to write its own. All its findings and figures stay, so `false` gives the verdict back. Returns whether that
// changed anything.
bool SetSuperseded(const std::filesystem::path& dir, bool superseded);

// Writes results.json, index.html, junit.xml and findings/, each file atomically, and returns the path of index.html.
// Of what the folder held, it removes only an earlier results.json and the findings in that, unless they were edited.
// Throws ResultsError.
std::filesystem::path WriteReport(const Results& results, const std::filesystem::path& dir);

// The same for one entry. Several share index.html and junit.xml, and each has a numbered folder for the rest.
std::filesystem::path WriteReport(std::span<const Entry> entries, const std::filesystem::path& dir);

// The folder of entry `index`, relative to the report's and ending in a slash; empty if it is the only one.
std::string EntryFolder(std::span<const Entry> entries, size_t index);

}  // namespace opconform::reports
