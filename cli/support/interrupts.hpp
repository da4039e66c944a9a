// What Ctrl-C, SIGTERM and SIGHUP do. They usually remove the unfinished output and end the
// program. A recording of live input cannot be made again, so there they only end the input.
#pragma once

namespace kiln::cli {

void HandleInterrupts();

// Any thread may name a file. The text must live until the second is called with it.
void RemoveOnInterrupt(const char* path);
void KeepOnInterrupt(const char* path);

// From now on, the first interrupt makes EndOfLiveInput readable.
void EndLiveInputOnInterrupt();
// A descriptor to poll beside the input's.
int EndOfLiveInput();
// Has the effect of an interrupt on the input, for when the output has failed.
void EndLiveInput();

bool WasInterrupted();
// Ends the program by the signal that came, if one did, so that the shell learns of it.
void DieIfInterrupted();

}  // namespace kiln::cli
