package io.infergate.models.engine;

import static io.infergate.api.Fault.MODEL_UNAVAILABLE;
import static io.infergate.models.Fixtures.assertFault;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CudaDriverTest {
  @Test
  void listsTheGpusInTheDriversOrder() {
    assertThat(new CudaDriver(new FakeDriver(12_020, 0, 2)).gpus())
        .containsExactly(new Gpu("cuda:0", "Card 100", 15), new Gpu("cuda:1", "Card 101", 15));
  }

  @ParameterizedTest
  @CsvSource({
    "11080, 0, 1, is for CUDA 11.8",
    "12060, 100, 0, says: no CUDA-capable device is detected (error 100)",
    "13000, 0, 0, finds no GPU"
  })
  void saysWhyThereIsNone(int version, int startError, int count, String reason) {
    assertFault(MODEL_UNAVAILABLE, new CudaDriver(new FakeDriver(version, startError, count))::gpus)
        .contains(reason);
  }

  private record FakeDriver(int version, int startError, int count) implements CudaDriver.Api {
    @Override
    public int cuInit(int flags) {
      return startError;
    }

    @Override
    public int cuDriverGetVersion(int[] result) {
      result[0] = version;
      return 0;
    }

    @Override
    public int cuDeviceGetCount(int[] result) {
      result[0] = count;
      return 0;
    }

    @Override
    public int cuDeviceGet(int[] device, int ordinal) {
      device[0] = 100 + ordinal;
      return 0;
    }

    @Override
    public int cuDeviceGetName(byte[] name, int length, int device) {
      ByteBuffer.wrap(name, 0, length).put(("Card " + device).getBytes(US_ASCII));
      return 0;
    }

    @Override
    public int cuDeviceTotalMem_v2(long[] bytes, int device) {
      bytes[0] = 15_835_660_288L;
      return 0;
    }

    @Override
    public int cuGetErrorString(int error, String[] text) {
      text[0] = "no CUDA-capable device is detected";
      return 0;
    }
  }
}
