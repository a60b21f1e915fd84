#include "formats/wav.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "base/error.h"
#include "formats/little_endian.h"

namespace graphmill::formats {
namespace {

constexpr size_t kTagBytes = 4;
constexpr size_t kChunkHeaderBytes = 8;
constexpr size_t kFileHeaderBytes = 12;
constexpr uint32_t kFormatBytes = 16;
constexpr size_t kSubformatOffset = 24;
constexpr uint32_t kStreamedSize = UINT32_MAX;  // From a program that wrote to a pipe, and could not go back.
constexpr uint16_t kIntegers = 1;
constexpr uint16_t kFloats = 3;
constexpr uint16_t kExtensible = 0xfffe;
constexpr float kFullScale = 32768;

// The start of the "fmt " chunk.
struct Format {
  uint16_t encoding;
  uint16_t channels;
  uint32_t sample_rate;
  uint32_t bytes_per_second;
  uint16_t frame_bytes;
  uint16_t sample_bits;
};
static_assert(sizeof(Format) == kFormatBytes);

std::string_view find_chunk(std::string_view file, std::string_view tag) {
  size_t position = kFileHeaderBytes;
  while (position + kChunkHeaderBytes <= file.size()) {
    size_t size = number_at<uint32_t>(file, position + kTagBytes);
    std::string_view body = file.substr(position + kChunkHeaderBytes, size);
    if (file.substr(position, kTagBytes) == tag) {
      if (body.size() < size && size != kStreamedSize) {
        invalid("the WAV file is truncated: its '", tag, "' chunk at byte ", position, " claims ", size,
                " bytes, but only ", body.size(), " follow.");
      }
      return body;
    }
    position += kChunkHeaderBytes + size + size % 2;
  }
  invalid("the WAV file is truncated or corrupt: its ", file.size(), " bytes hold no '", tag, "' chunk.");
}

Format read_format(std::string_view chunk) {
  if (chunk.size() < kFormatBytes) {
    invalid("the WAV file's 'fmt ' chunk has ", chunk.size(), " bytes, but needs ", kFormatBytes, ".");
  }
  auto format = number_at<Format>(chunk, 0);
  if (format.encoding == kExtensible && chunk.size() >= kSubformatOffset + sizeof format.encoding) {
    format.encoding = number_at<uint16_t>(chunk, kSubformatOffset);
  }
  int bits = format.sample_bits;
  bool has_integers = format.encoding == kIntegers && (bits == 8 || bits == 16 || bits == 24 || bits == 32);
  bool has_floats = format.encoding == kFloats && (bits == 32 || bits == 64);
  if (!has_integers && !has_floats) {
    invalid("the WAV file has encoding ", format.encoding, " with ", bits,
            " bits a sample. Convert it to PCM of 8, 16, 24 or 32 bits, or to floats.");
  }
  if (format.channels == 0 || format.frame_bytes != format.channels * bits / CHAR_BIT ||
      format.sample_rate > INT32_MAX) {
    invalid("the WAV file's header is corrupt: it has ", format.channels, " channels of ", bits, " bits in frames of ",
            format.frame_bytes, " bytes, at a sample rate of ", format.sample_rate, ".");
  }
  return format;
}

float sample_at(std::string_view data, size_t offset, const Format& format) {
  size_t bytes = format.sample_bits / CHAR_BIT;
  if (format.encoding == kFloats) {
    return bytes == sizeof(float) ? number_at<float>(data, offset)
                                  : static_cast<float>(number_at<double>(data, offset));
  }
  switch (bytes) {
    case 1: return static_cast<float>(number_at<uint8_t>(data, offset) - 128) * 0x1p-7F;  // Bytes have no sign.
    case 2: return static_cast<float>(number_at<int16_t>(data, offset)) / kFullScale;
    case 3:
      return static_cast<float>(number_at<int16_t>(data, offset + 1) * 256 + number_at<uint8_t>(data, offset)) *
             0x1p-23F;
    default: return static_cast<float>(number_at<int32_t>(data, offset)) * 0x1p-31F;
  }
}

int16_t quantized(float sample) {
  float level = std::isnan(sample) ? 0 : std::round(sample * kFullScale);
  return static_cast<int16_t>(std::clamp(level, -kFullScale, kFullScale - 1));
}

}  // namespace

Sound decode_wav(std::string_view file) {
  if (file.size() < kFileHeaderBytes || !file.starts_with("RIFF") ||
      !file.substr(kChunkHeaderBytes).starts_with("WAVE")) {
    invalid("these ", file.size(), " bytes are not a WAV file, which starts with 'RIFF', its size and 'WAVE'.");
  }
  Format format = read_format(find_chunk(file, "fmt "));
  std::string_view data = find_chunk(file, "data");
  Tensor samples(DType::kFloat32, {std::ssize(data) / format.frame_bytes, format.channels});
  size_t offset = 0;
  for (float& sample : samples.elements<float>()) {
    sample = sample_at(data, offset, format);
    offset += format.sample_bits / CHAR_BIT;
  }
  return {samples, format.sample_rate};
}

std::string encode_wav(std::span<const float> samples, int64_t channels, int64_t sample_rate) {
  constexpr int64_t kSampleBytes = sizeof(int16_t);
  constexpr size_t kHeadersBytes = kTagBytes + 2 * kChunkHeaderBytes + kFormatBytes;
  if (channels < 1 || channels > UINT16_MAX / kSampleBytes) {
    invalid("a WAV file has 1 to ", UINT16_MAX / kSampleBytes, " channels, but the audio has ", channels, ".");
  }
  int64_t frame_bytes = channels * kSampleBytes;
  if (sample_rate < 1 || sample_rate > UINT32_MAX / frame_bytes) {
    invalid("sample_rate must be from 1 to ", UINT32_MAX / frame_bytes, ", but is ", sample_rate, ".");
  }
  size_t data_bytes = samples.size() * kSampleBytes;
  if (data_bytes > UINT32_MAX - kHeadersBytes) {
    invalid("a WAV file holds less than 4 GiB, which is too little for ", samples.size(), " samples.");
  }
  std::string file = "RIFF";
  file.reserve(kChunkHeaderBytes + kHeadersBytes + data_bytes);
  append_number(file, static_cast<uint32_t>(kHeadersBytes + data_bytes));
  file += "WAVEfmt ";
  append_number(file, kFormatBytes);
  append_number(file, Format{.encoding = kIntegers,
                             .channels = static_cast<uint16_t>(channels),
                             .sample_rate = static_cast<uint32_t>(sample_rate),
                             .bytes_per_second = static_cast<uint32_t>(sample_rate * frame_bytes),
                             .frame_bytes = static_cast<uint16_t>(frame_bytes),
                             .sample_bits = kSampleBytes * CHAR_BIT});
  file += "data";
  append_number(file, static_cast<uint32_t>(data_bytes));
  for (float sample : samples) {
    append_number(file, quantized(sample));
  }
  return file;
}

}  // namespace graphmill::formats
