<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
  <channel>
    <title>Marsh diary</title>
    <description>Teasers only</description>
    <item>
      <title>Counting avocets</title>
      <link>stories/avocets.html</link>
      <guid isPermaLink="false">diary-41</guid>
      <pubDate>Mon, 02 Mar 2026 08:00:00 GMT</pubDate>
      <description>We set out before dawn…</description>
    </item>
  </channel>
</rss>
