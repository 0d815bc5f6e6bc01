#include "reports/page/page.h"

#include "reports/terminal.h"
#include "reports/text.h"

namespace opconform::reports {

std::string PageText(std::span<const Entry> entries) {
  std::string text;
  for (const Entry& entry : entries) text += Summary(entry.results, false);
  return "<!doctype html><meta charset=\"utf-8\"><title>opconform</title><pre>" + EscapeMarkup(text) + "</pre>\n";
}

}  // namespace opconform::reports
