package io.infergate.gateway.flight;

import io.infergate.gateway.flight.ipc.FlightData;
import io.infergate.gateway.grpc.GrpcCall;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Where an exchange's results go.
 *
 * @param executor runs the exchange's steps, one at a time and off the event loop
 */
record Output(GrpcCall wire, BufferAllocator allocator, Executor executor) {
  CompletableFuture<Void> sendSchema(List<Field> fields) {
    return wire.write(FlightData.frame(new Schema(fields)));
  }

  /** Sends a batch that {@code fill} writes into empty vectors. */
  CompletableFuture<Void> sendBatch(
      List<Field> fields, int rows, Consumer<List<FieldVector>> fill) {
    try (VectorSchemaRoot root = VectorSchemaRoot.create(new Schema(fields), allocator)) {
      fill.accept(root.getFieldVectors());
      root.setRowCount(rows);
      return wire.write(FlightData.frame(root));
    }
  }
}
