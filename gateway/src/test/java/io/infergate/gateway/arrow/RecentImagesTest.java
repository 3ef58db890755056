package io.infergate.gateway.arrow;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.api.Image;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RecentImagesTest {
  @Test
  void equalBytesAreOneImageAndAnyOtherBitMakesAnother() {
    byte[] file = new byte[1000];
    new Random(1).nextBytes(file);

    for (int position = 0; position < file.length; position++) {
      Image before = RecentImages.of(ByteBuffer.wrap(file));
      assertThat(RecentImages.of(ByteBuffer.wrap(file.clone()))).isSameAs(before);
      file[position] ^= 1;
      assertThat(RecentImages.of(ByteBuffer.wrap(file)).bytes())
          .isEqualTo(file)
          .isNotEqualTo(before.bytes());
    }
  }
}
