#include "elements.hpp"

namespace kiln::gst {
namespace {

constexpr Codec kCodecs[] = {
    {KILN_CODEC_PRORES, "ProRes", "video/x-prores", "kilnproresdec", "kilnproresenc"},
    {KILN_CODEC_PYROWAVE, "PyroWave", "video/x-pyrowave", "kilnpyrowavedec", "kilnpyrowaveenc"}};

gboolean RegisterElements(GstPlugin* plugin) {
  for (const Codec& codec : kCodecs) {
    // Installing the plugin does not displace another decoder.
    if (gst_element_register(plugin, codec.decoder_name, GST_RANK_MARGINAL,
                             RegisterDecoderType(codec)) == FALSE ||
        gst_element_register(plugin, codec.encoder_name, GST_RANK_MARGINAL,
                             RegisterEncoderType(codec)) == FALSE) {
      return FALSE;
    }
  }
  return TRUE;
}

}  // namespace
}  // namespace kiln::gst

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, framekiln,
                  "PyroWave and ProRes encoders and decoders", kiln::gst::RegisterElements, VERSION,
                  "MIT/X11", "Framekiln", "Unknown package origin")
