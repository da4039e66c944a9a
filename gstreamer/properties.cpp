#include "properties.hpp"

namespace kiln::gst {
namespace {

constexpr GEnumValue kDevices[] = {
    {KILN_BACKEND_CPU, "The CPU", "cpu"},
    {KILN_BACKEND_VULKAN, "A Vulkan device", "vulkan"},
    {KILN_BACKEND_AUTO, "A hardware GPU where that is faster, or else the CPU", "auto"},
    {}};
constexpr GEnumValue kEfforts[] = {{KILN_EFFORT_DEFAULT, "Fast", "default"},
                                   {KILN_EFFORT_BEST, "A better picture, more slowly", "best"},
                                   {}};
constexpr GEnumValue kProfiles[] = {
    {KILN_PROFILE_UNKNOWN, "What downstream asks for, or else what keeps the input", "auto"},
    {KILN_PROFILE_PROXY, "422 Proxy", "proxy"},
    {KILN_PROFILE_LT, "422 LT", "lt"},
    {KILN_PROFILE_STANDARD, "422", "standard"},
    {KILN_PROFILE_HQ, "422 HQ", "hq"},
    {KILN_PROFILE_4444, "4444", "4444"},
    {KILN_PROFILE_4444_XQ, "4444 XQ", "4444xq"},
    {}};

GParamFlags Flags(int mutability = GST_PARAM_MUTABLE_READY) {
  return static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | mutability);
}

void InstallNumber(GObjectClass* type, guint id, const char* name, const char* help,
                   GParamFlags flags = Flags()) {
  g_object_class_install_property(type, id,
                                  g_param_spec_uint(name, name, help, 0, G_MAXUINT, 0, flags));
}

void InstallChoice(GObjectClass* type, guint id, const char* name, const char* help,
                   const char* type_name, const GEnumValue* values) {
  GType choices = g_type_from_name(type_name);
  if (choices == 0) choices = g_enum_register_static(type_name, values);
  g_object_class_install_property(type, id,
                                  g_param_spec_enum(name, name, help, choices, 0, Flags()));
}

}  // namespace

void Properties::InstallForDecoder(GObjectClass* type, kiln_codec /*codec*/) {
  InstallNumber(type, kThreads, "threads", "Threads for codec work, or 0 for all cores");
  InstallChoice(type, kDevice, "device", "Where to work", "KilnDevice", kDevices);
}

void Properties::InstallForEncoder(GObjectClass* type, kiln_codec codec) {
  InstallForDecoder(type, codec);
  InstallChoice(type, kEffort, "effort", "How hard to try", "KilnEffort", kEfforts);
  const GParamFlags live = Flags(GST_PARAM_MUTABLE_PLAYING);
  InstallNumber(type, kBytesPerFrame, "bytes-per-frame",
                "No frame is larger, alpha aside; or 0 to go by the bit rate", live);
  InstallNumber(type, kBitrate, "bitrate",
                "In kbit/s, or 0 for what suits the profile and the size", live);
  if (codec == KILN_CODEC_PRORES) {
    InstallChoice(type, kProfile, "profile", "ProRes's profile", "KilnProfile", kProfiles);
  } else {
    InstallNumber(type, kPacketSize, "packet-size",
                  "Keep each block within this many bytes, or 0 for no limit");
  }
}

void Properties::Set(guint id, const GValue* value) {
  values_.at(id) = G_VALUE_HOLDS_ENUM(value) ? g_value_get_enum(value) : g_value_get_uint(value);
}

void Properties::Get(guint id, GValue* value) const {
  if (G_VALUE_HOLDS_ENUM(value)) {
    g_value_set_enum(value, static_cast<gint>(values_.at(id)));
  } else {
    g_value_set_uint(value, values_.at(id));
  }
}

Context Properties::MakeContext(kiln_codec codec) const {
  auto backend = static_cast<kiln_backend>((*this)[kDevice]);
  // Opening a GPU is slow, and left to itself the library codes ProRes in memory on the CPU.
  if (backend == KILN_BACKEND_AUTO && codec == KILN_CODEC_PRORES) backend = KILN_BACKEND_CPU;
  return Context({.backend = backend, .threads = (*this)[kThreads]});
}

const char* VariantOf(kiln_profile profile) { return kProfiles[profile].value_nick; }

}  // namespace kiln::gst
