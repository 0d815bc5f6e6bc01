// What a program tells opconform while it runs: a line for each event, with tabs between its fields.
#pragma once

#pragma GCC visibility push(default)
namespace opconform::ops::direct {

// Writes to the descriptor that OPCONFORM_EVENTS names. Returns false if there is none.
bool Tell(const char* event, const char* subject = "", const char* detail = "");

// Makes the process explain a fatal signal, keep its output, and finish its launches when it exits.
void StartProgram();

}  // namespace opconform::ops::direct
#pragma GCC visibility pop
