package nifi.kafka.actions.sandbox.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.security.GeneralSecurityException;
import java.util.List;
import nifi.kafka.actions.sandbox.browser.Browser;
import nifi.kafka.actions.sandbox.browser.ContextPathProxy;
import nifi.kafka.actions.sandbox.nifi.LocalNiFi;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.LiveProcessor;
import nifi.kafka.actions.sandbox.rest.NiFiApi;
import nifi.kafka.actions.sandbox.secured.SecuredNiFi;
import nifi.kafka.actions.sandbox.secured.SecuredNiFi.User;
import org.junit.jupiter.api.Test;

/** The status page in a NiFi with mutual TLS and policies, behind a proxy, and with the NAR among NiFi's libraries. */
class SecuredPageTest {
    @Test
    void onlyAUserWhoMayViewTheProcessorGetsItsStatus()
            throws IOException, GeneralSecurityException, InterruptedException {
        Browser.findDriver();
        LocalNiFi.Builder builder = LocalNiFi.builder()
                .installation(LocalNiFi.Installation.LIB)
                .property("nifi.web.proxy.context.path", ContextPathProxy.PATH);
        try (SecuredNiFi secured = new SecuredNiFi(builder);
                PostingFlow posting = new PostingFlow("Secured", 1)) {
            posting.probe.produceNumbered(posting.topic, 12);
            LiveGroup live = PostingFlow.start(secured.nifi().upload(posting.flow.definition()));
            LiveProcessor consume = live.processor("Consume");
            String other = live.processor("Send").id();
            secured.grant("read", "/flow", User.ADMIN, User.OPERATOR, User.COLLEAGUE);
            secured.grant("read", "/processors/" + consume.id(), User.ADMIN, User.OPERATOR);
            secured.grant("read", "/processors/" + other, User.ADMIN, User.COLLEAGUE);
            String status = consume.pageUrl().replaceFirst("\\?.*", "status");

            assertEquals(List.of(403, ""), get(secured, User.COLLEAGUE, status + "?id=" + consume.id()));
            assertEquals(
                    List.of(404, ""), get(secured, User.COLLEAGUE, status + "?id=" + other + "&id=" + consume.id()));
            assertEquals(List.of(404, ""), get(secured, User.OPERATOR, status));

            String origin = secured.nifi().api().origin();
            try (Browser browser = new Browser();
                    ContextPathProxy operator = new ContextPathProxy(origin, secured.login(User.OPERATOR));
                    ContextPathProxy colleague = new ContextPathProxy(origin, secured.login(User.COLLEAGUE))) {
                browser.openAdvanced(operator.url(live.canvasUrl()), consume);
                browser.awaitText("#partitions", posting.topic + " 0 12 0 0 0 0");
                assertTrue(browser.evaluate("location.pathname").startsWith(ContextPathProxy.PATH + "/"));

                browser.open(colleague.url(consume.pageUrl()));
                browser.awaitText("#headline", "You may not view this processor");
                assertFalse(browser.text("body").contains(posting.topic));
            }
        }
    }

    private static List<Object> get(SecuredNiFi secured, User user, String url)
            throws IOException, GeneralSecurityException, InterruptedException {
        try (HttpClient client =
                NiFiApi.client().sslContext(secured.login(user)).build()) {
            HttpResponse<String> response =
                    client.send(HttpRequest.newBuilder(URI.create(url)).build(), BodyHandlers.ofString());
            return List.of(response.statusCode(), response.body());
        }
    }
}
