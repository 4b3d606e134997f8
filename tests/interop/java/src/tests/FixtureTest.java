package tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static support.Expect.eventually;

import java.io.UncheckedIOException;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import smfsim.Broker;
import smfsim.Refused;

class FixtureTest {
  @AutoClose
  private final Broker broker = Broker.start();

  @Test
  void namesWithReservedCharactersReachTheirObjects() {
    broker.addQueue("#a b+c/d,é", "orders/>");
    broker.control("POST", "/publish", Map.of("topic", "orders/eu", "payload", "order 17"));
    assertEquals(1, broker.depth("#a b+c/d,é"));
  }

  @Test
  void refusalCarriesTheBrokersAnswer() {
    Refused refusal = assertThrows(Refused.class, () -> broker.depth("absent"));
    assertEquals(400, refusal.httpStatus());
    assertTrue(refusal.getMessage().contains("NOT_FOUND"), refusal::getMessage);
  }

  @Test
  void serviceThatIsNotRunningIsNamed() {
    String reason = assertThrows(IllegalArgumentException.class, () -> broker.url("smfs")).getMessage();
    assertTrue(reason.contains("'smfs'"), reason);
    assertThrows(IllegalStateException.class, broker::caFile);
    eventually("the banner", () -> broker.output().contains(broker.url("smf")));
  }

  @Test
  void failedStartShowsWhatTheProgramSaid() {
    String reason = assertThrows(UncheckedIOException.class, () -> Broker.start("--no-such-option")).getMessage();
    assertTrue(reason.contains("--no-such-option"), reason);
  }
}
