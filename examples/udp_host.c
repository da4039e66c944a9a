/* udp_host ADDRESS PORT WIDTH HEIGHT FRAMES [LOSS_PERCENT]: streams a test pattern to udp_client,
 * at 60 frames a second. It can drop some of its packets, to stand in for a poor network. */
#include <time.h>

#include "udp.h"

static const double frame_seconds = 1.0 / 60;
/* A frame sent all at once overflows the queues of switches and of the client. Spreading it over
 * part of the frame's time avoids that, and costs as much latency. */
static const double sending_seconds = 0.5 / 60;
enum { PACKETS_BETWEEN_PAUSES = 16 };

typedef struct {
  int socket;
  struct sockaddr_in client;
  uint32_t loss_percent;
  uint32_t dice;
} network;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void sleep_until(double time) {
  const double left = time - now();
  if (left > 0) nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * left)}, NULL);
}

/* A bar that moves over a still pattern. */
static void draw(const kiln_picture* picture, uint32_t time) {
  for (uint32_t y = 0; y < picture->height; ++y) {
    uint32_t* row = (uint32_t*)((char*)picture->planes[0].data + y * picture->planes[0].stride);
    for (uint32_t x = 0; x < picture->width; ++x)
      row[x] = x - 8 * time % picture->width < 16 ? 0xFFFFFF : (x ^ y) * 0x010305;
  }
}

static int is_lost(network* net) {
  net->dice = net->dice * 1664525 + 1013904223;
  return (net->dice >> 16) % 100 < net->loss_percent;
}

static void send_frame(network* net, const kiln_packets* split, uint32_t number) {
  uint8_t datagram[DATAGRAM_SIZE];
  const uint32_t big_endian = htonl(number);
  memcpy(datagram, &big_endian, NUMBER_SIZE);
  require(split->oversized_count == 0, "a packet does not fit in a datagram");

  const double start = now();
  for (uint32_t i = 0; i < split->count; ++i) {
    if (i % PACKETS_BETWEEN_PAUSES == 0) sleep_until(start + sending_seconds * i / split->count);
    if (is_lost(net)) continue;
    memcpy(datagram + NUMBER_SIZE, split->packets[i].data, split->packets[i].size);
    /* The socket is not connected, so this succeeds while the client is away. */
    require(sendto(net->socket, datagram, NUMBER_SIZE + split->packets[i].size, 0,
                   (const struct sockaddr*)&net->client, sizeof net->client) > 0,
            "cannot send");
  }
}

int main(int argc, char** argv) {
  require(argc == 6 || argc == 7,
          "usage: udp_host ADDRESS PORT WIDTH HEIGHT FRAMES [LOSS_PERCENT]");
  network net = {.socket = socket(AF_INET, SOCK_DGRAM, 0),
                 .client = parse_address(argv[1], argv[2]),
                 .loss_percent = argc == 7 ? parse_number(argv[6]) : 0};
  const kiln_stream_info stream = stream_of_size(parse_number(argv[3]), parse_number(argv[4]));
  const uint32_t frame_count = parse_number(argv[5]);

  kiln_context* context = NULL;
  kiln_encoder* encoder = NULL;
  kiln_packetiser* packetiser = NULL;
  const kiln_encoder_options encoding = {.struct_size = sizeof encoding,
                                         .max_block_size = PACKET_SIZE - KILN_PARITY_OVERHEAD};
  const kiln_packetiser_options packing = {.struct_size = sizeof packing, .parity = 0.05};
  check(kiln_context_create(NULL, &context));
  check(kiln_encoder_create(context, &stream, &encoding, &encoder));
  check(kiln_packetiser_create(context, &stream, PACKET_SIZE, &packetiser));
  check(kiln_packetiser_configure(packetiser, &packing));
  const kiln_picture picture = allocate_picture(context, &stream);
  const size_t budget = kiln_pyrowave_usual_budget(&stream);
  void* frame = NULL;
  check(kiln_memory_allocate(context, budget, &frame));

  for (uint32_t number = 0; number < frame_count; ++number) {
    const double start = now();
    size_t size = 0;
    kiln_packets split = {.struct_size = sizeof split};
    draw(&picture, number);
    check(kiln_encode(encoder, &picture, NULL, frame, budget, &size));
    check(kiln_packetise(packetiser, frame, size, &split));
    send_frame(&net, &split, number);
    sleep_until(start + frame_seconds);
  }

  close(net.socket);
  kiln_packetiser_destroy(packetiser);
  kiln_encoder_destroy(encoder);
  kiln_context_destroy(context);
  return 0;
}
