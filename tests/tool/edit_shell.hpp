#pragma once

#include "tool/footage_shell.hpp"

namespace kiln::test {

// For tests of what is done to pictures between an input and an output.
class EditTest : public FootageTest {
 protected:
  // Five frames with no fine detail, in which every place has a colour of its own. Good scalers
  // agree on them, and any shift or turn shows.
  static void MakeSmooth(
      const std::string& path,
      const std::string& options = "-c:v prores_ks -profile:v 3 -pix_fmt yuv422p10le",
      const std::string& size = "192x128") {
    Ffmpeg("-f lavfi -i \"color=s=" + size +
           ":r=25:d=0.2,format=yuv444p,geq=lum='128+50*sin(X/7+N)+40*cos(Y/5)':cb='110+X*36/"
           "W':cr='146-Y*36/H'\" " +
           Noise(48000, 0.2) +
           "-c:a pcm_s16le -colorspace bt709 -color_primaries bt709 -color_trc bt709 " + options +
           " " + path);
  }

  // How near an output is to what FFmpeg's filters make of an input. Neither is turned or cropped
  // by its labels.
  static double PsnrAgainst(const std::string& output, const std::string& input,
                            const std::string& filters) {
    // Only newer versions crop by a clean aperture, or know the option that stops it.
    const bool crops = Sh("ffmpeg -h full | grep -c '^-apply_cropping'").status == 0;
    const std::string plain =
        crops ? " -noautorotate -apply_cropping codec -i " : " -noautorotate -i ";
    const std::string same =
        "scale=flags=accurate_rnd+full_chroma_int,format=gbrp16,setsar=1,settb=1,setpts=N";
    const std::string text =
        Must("ffmpeg -hide_banner" + plain + output + plain + input + " -lavfi \"[0]" + same +
             "[a];[1]" + filters + "," + same + "[b];[a][b]psnr=shortest=1\" -an -f null -");
    return std::stod(text.substr(text.rfind("average:") + 8));
  }

  static std::string SizeOf(const std::string& path) { return Probe(path, "stream=width,height"); }

  // Runs the command under a heading of docs/proxies.md.
  static std::string RunRecipe(const std::string& heading) {
    return Must("awk '/^#/ { is_it = /^#+ " + heading +
                "$/ } /^```/ { is_code = /sh$/; next } is_it && is_code' $SOURCE/docs/proxies.md > "
                "recipe.sh && "
                "test -s recipe.sh && bash -e recipe.sh");
  }

  // Copies a movie of 192x128, with a quarter turn clockwise or with a clean aperture of 160x96
  // whose corner is at 20, 12.
  static void AddRotation(const std::string& from, const std::string& to) {
    ChangeAtoms(from, to, [](model::Atom& root) {
      root.First("tkhd").body.replace(40, 20, model::Words({0, 0x10000, 0, 0xFFFF0000, 0}));
    });
  }
  static void AddAperture(const std::string& from, const std::string& to) {
    ChangeAtoms(from, to, [](model::Atom& root) {
      root.First("trak").Extend({"clap", model::Words({160, 1, 96, 1, 4, 1, 0xFFFFFFFC, 1})});
    });
  }
};

}  // namespace kiln::test
