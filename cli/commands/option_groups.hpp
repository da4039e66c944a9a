// The options of encode and decode, in groups that other commands share.
#pragma once

#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "commands/commands.hpp"

namespace kiln::cli {

void AddInput(CLI::App& app, Options& options, const char* name = "input");
// One input or more. The first is also the input's path.
void AddInputs(CLI::App& app, Options& options, const char* help);
// --start, --end and --frames.
void AddRange(CLI::App& app, InputOptions& input);
// --matrix, --primaries and --transfer.
void AddLabels(CLI::App& app, InputOptions& input);
// --sound and --timecode. No output then replaces the sound's file.
void AddSoundAndTimecode(CLI::App& app, Options& options);
// The input, with the device, the range and the labels that override its own.
void AddReading(CLI::App& app, Options& options, const char* name = "input");
void AddWriting(CLI::App& app, Options& options, const char* files,
                const std::vector<std::string>& formats);
void AddEncoding(CLI::App& app, EncodeOptions& encode);
void AddProres(CLI::App& app, EncodeOptions& encode);
void AddPixelFormat(CLI::App& app, Options& options);

void AddEncodeOptions(CLI::App& encode, Options& options);
void AddDecodeOptions(CLI::App& decode, Options& options);

}  // namespace kiln::cli
